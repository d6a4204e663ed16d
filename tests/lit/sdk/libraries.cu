// The stand-ins for cuBLAS and NVTX need no library, though Makefiles name one.
// RUN: lockstep run %s -lcublas -lnvToolsExt
#include <cublas_v2.h>
#include <nvtx3/nvToolsExt.h>
#include <sm_60_atomic_functions.h>

// Column-major, with a row of padding in a: [1 2 3; 4 5 6] and [1 0; 0 1; 1 1].
__managed__ float a[] = {1, 4, -1, 2, 5, -1, 3, 6, -1}, b[] = {1, 0, 1, 0, 1, 1}, c[9];

int main() {
  nvtxRangePush("products");
  cublasHandle_t handle;
  assert(!cublasCreate(&handle));
  const float zero = 0, one = 1, two = 2;
  c[0] = NAN;
  assert(!cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 3, &two, a, 3, b, 3, &zero, c, 2));
  assert(c[0] == 8 && c[1] == 20 && c[2] == 10 && c[3] == 22);
  assert(!cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_T, 2, 2, 3, &one, b, CUDA_R_32F, 3, a,
                       CUDA_R_32F, 3, &one, c, CUDA_R_32F, 2, CUBLAS_COMPUTE_32F,
                       CUBLAS_GEMM_DEFAULT));
  assert(c[0] == 12 && c[1] == 25 && c[2] == 20 && c[3] == 33);
  assert(!cublasSgemv(handle, CUBLAS_OP_N, 2, 3, &one, a, 3, b, 1, &zero, c, 2));
  assert(c[0] == 4 && c[1] == 25 && c[2] == 10);
  assert(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 3, &one, a, 1, b, 3, &one, c, 2) ==
         CUBLAS_STATUS_INVALID_VALUE);
  assert(!cublasDestroy(handle));
  nvtxRangePop();
}
