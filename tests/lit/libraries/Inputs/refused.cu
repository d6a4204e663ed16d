#include <cublas_v2.h>

#include <cstdio>

int main() {
  cublasHandle_t handle;
  int info = 0;
  cublasCreate(&handle);
  puts(cublasGetStatusName(cublasSgeqrfBatched(handle, 1, 1, nullptr, 1, nullptr, &info, 1)));
}
