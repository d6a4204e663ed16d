// RUN: lockstep run %s
#include <cublas.h>

int main() {
  float values[] = {1, 2, 3}, *x;
  assert(!cublasInit() && !cublasAlloc(3, sizeof(float), (void**)&x));
  assert(!cublasSetVector(3, sizeof(float), values, 1, x, 1));
  cublasSscal(3, 2, x, 1);
  assert(cublasSdot(3, x, 1, x, 1) == 56 && !cublasGetError());
  assert(!cublasFree(x) && !cublasShutdown());
}
