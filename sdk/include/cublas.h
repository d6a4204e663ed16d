// The common part of cuBLAS's first interface, which has no handles, on top of the present one.
#ifndef CUBLAS_H_
#define CUBLAS_H_

#include "cublas_api.h"
#include "cuda_runtime.h"

typedef cublasStatus_t cublasStatus;

__attribute__((weak)) cublasHandle_t __lockstep_blas_handle;
__attribute__((weak)) cublasStatus_t __lockstep_blas_status;

#define __API static __inline__ __attribute__((unused))

__API cublasStatus_t cublasInit(void) {
  return __lockstep_blas_handle ? CUBLAS_STATUS_SUCCESS : cublasCreate_v2(&__lockstep_blas_handle);
}
__API cublasStatus_t cublasShutdown(void) {
  cublasHandle_t handle = __lockstep_blas_handle;
  __lockstep_blas_handle = 0;
  return cublasDestroy_v2(handle);
}
__API cublasStatus_t cublasGetError(void) {
  const cublasStatus_t status = __lockstep_blas_status;
  __lockstep_blas_status = CUBLAS_STATUS_SUCCESS;
  return status;
}
__API cublasStatus_t cublasAlloc(int n, int bytes, void** pointer) {
  if (n <= 0 || bytes <= 0) return CUBLAS_STATUS_INVALID_VALUE;
  return cudaMalloc(pointer, (size_t)n * bytes) ? CUBLAS_STATUS_ALLOC_FAILED
                                                : CUBLAS_STATUS_SUCCESS;
}
__API cublasStatus_t cublasFree(void* pointer) {
  return cudaFree(pointer) ? CUBLAS_STATUS_INTERNAL_ERROR : CUBLAS_STATUS_SUCCESS;
}
__API cublasStatus_t cublasSetKernelStream(cudaStream_t stream) {
  cublasInit();
  return cublasSetStream_v2(__lockstep_blas_handle, stream);
}

// clang-format off
#define __IS(letter, upper) (((letter) & ~32) == (upper))
#define __OP(op) (__IS(op, 'N') ? CUBLAS_OP_N : __IS(op, 'T') ? CUBLAS_OP_T : CUBLAS_OP_C)
#define __RUN(name, ...) \
  cublasInit(), __lockstep_blas_status = name##_v2(__lockstep_blas_handle, __VA_ARGS__)
#define __REDUCTION(name, R, T)                                                                    \
  __API R name(int n, const T* x, int incx) {                                                      \
    R result = 0;                                                                                  \
    return __RUN(name, n, x, incx, &result), result;                                               \
  }
#define __ANY(X, x_, norm, T, R)                                                                   \
  __REDUCTION(cublasI##x_##amax, int, T)                                                           \
  __REDUCTION(cublasI##x_##amin, int, T)                                                           \
  __REDUCTION(cublas##norm##asum, R, T)                                                            \
  __REDUCTION(cublas##norm##nrm2, R, T)                                                            \
  __API void cublas##X##axpy(int n, T alpha, const T* x, int incx, T* y, int incy) {               \
    __RUN(cublas##X##axpy, n, &alpha, x, incx, y, incy);                                           \
  }                                                                                                \
  __API void cublas##X##copy(int n, const T* x, int incx, T* y, int incy) {                        \
    __RUN(cublas##X##copy, n, x, incx, y, incy);                                                   \
  }                                                                                                \
  __API void cublas##X##swap(int n, T* x, int incx, T* y, int incy) {                              \
    __RUN(cublas##X##swap, n, x, incx, y, incy);                                                   \
  }                                                                                                \
  __API void cublas##X##scal(int n, T alpha, T* x, int incx) {                                     \
    __RUN(cublas##X##scal, n, &alpha, x, incx);                                                    \
  }                                                                                                \
  __API void cublas##X##gemv(char op, int m, int n, T alpha, const T* a, int lda, const T* x,      \
                             int incx, T beta, T* y, int incy) {                                   \
    __RUN(cublas##X##gemv, __OP(op), m, n, &alpha, a, lda, x, incx, &beta, y, incy);               \
  }                                                                                                \
  __API void cublas##X##gemm(char onA, char onB, int m, int n, int k, T alpha, const T* a,         \
                             int lda, const T* b, int ldb, T beta, T* c, int ldc) {                \
    __RUN(cublas##X##gemm, __OP(onA), __OP(onB), m, n, k, &alpha, a, lda, b, ldb, &beta, c, ldc);  \
  }                                                                                                \
  __API void cublas##X##trsm(char side, char fill, char op, char diagonal, int m, int n, T alpha,  \
                             const T* a, int lda, T* b, int ldb) {                                 \
    __RUN(cublas##X##trsm, (cublasSideMode_t)__IS(side, 'R'), (cublasFillMode_t)__IS(fill, 'U'),   \
          __OP(op), (cublasDiagType_t)__IS(diagonal, 'U'), m, n, &alpha, a, lda, b, ldb);          \
  }
#define __REAL(X, x_, T)                                                                           \
  __ANY(X, x_, X, T, T)                                                                            \
  __API T cublas##X##dot(int n, const T* x, int incx, const T* y, int incy) {                      \
    T result = 0;                                                                                  \
    return __RUN(cublas##X##dot, n, x, incx, y, incy, &result), result;                            \
  }                                                                                                \
  __API void cublas##X##ger(int m, int n, T alpha, const T* x, int incx, const T* y, int incy,     \
                            T* a, int lda) {                                                       \
    __RUN(cublas##X##ger, m, n, &alpha, x, incx, y, incy, a, lda);                                 \
  }
__REAL(S, s, float)
__REAL(D, d, double)
__ANY(C, c, Sc, cuComplex, float)
__ANY(Z, z, Dz, cuDoubleComplex, double)
// clang-format on

#undef __REAL
#undef __ANY
#undef __REDUCTION
#undef __RUN
#undef __OP
#undef __IS
#undef __API

#endif
