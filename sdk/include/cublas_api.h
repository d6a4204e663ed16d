// cuBLAS's functions under the names of their symbols. Programs include cublas_v2.h.
#ifndef CUBLAS_API_H_
#define CUBLAS_API_H_

#include "lockstep/blas/types.h"

#define __CALL __LOCKSTEP_API cublasStatus_t
#define __ROUTINE(name, ...) __CALL name(cublasHandle_t handle, __VA_ARGS__);
#define __SHAPE cublasOperation_t onA, cublasOperation_t onB, int m, int n, int k

#ifdef __cplusplus
extern "C" {
#endif

__CALL cublasCreate_v2(cublasHandle_t* handle);
__CALL cublasDestroy_v2(cublasHandle_t handle);
__CALL cublasGetProperty(libraryPropertyType property, int* value);
__LOCKSTEP_API size_t cublasGetCudartVersion(void);
__LOCKSTEP_API const char* cublasGetStatusName(cublasStatus_t status);
__LOCKSTEP_API const char* cublasGetStatusString(cublasStatus_t status);

// clang-format off
#define __REVISED(name, ...) __ROUTINE(name##_v2, __VA_ARGS__)
#include "lockstep/blas/revised.inc"

__ROUTINE(cublasSetMathMode, cublasMath_t mode)
__ROUTINE(cublasGetMathMode, cublasMath_t* mode)
__ROUTINE(cublasSetAtomicsMode, cublasAtomicsMode_t mode)
__ROUTINE(cublasGetAtomicsMode, cublasAtomicsMode_t* mode)
__ROUTINE(cublasSetSmCountTarget, int count)
__ROUTINE(cublasGetSmCountTarget, int* count)

#define __TRANSFERS(verb)                                                                          \
  __CALL cublas##verb##Vector(int n, int bytes, const void* from, int fromStep, void* to,          \
                              int toStep);                                                         \
  __CALL cublas##verb##VectorAsync(int n, int bytes, const void* from, int fromStep, void* to,     \
                                   int toStep, cudaStream_t stream);                               \
  __CALL cublas##verb##Matrix(int rows, int columns, int bytes, const void* from, int fromLeading, \
                              void* to, int toLeading);                                            \
  __CALL cublas##verb##MatrixAsync(int rows, int columns, int bytes, const void* from,             \
                                   int fromLeading, void* to, int toLeading, cudaStream_t stream);
__TRANSFERS(Set)
__TRANSFERS(Get)

#define __BATCHES(X, T)                                                                            \
  __ROUTINE(cublas##X##gemmBatched, __SHAPE, const T* alpha, const T* const a[], int lda,          \
            const T* const b[], int ldb, const T* beta, T* const c[], int ldc, int batches)        \
  __ROUTINE(cublas##X##gemmStridedBatched, __SHAPE, const T* alpha, const T* a, int lda,           \
            long long strideA, const T* b, int ldb, long long strideB, const T* beta, T* c,        \
            int ldc, long long strideC, int batches)
#define __PRODUCT(name, T)                                                                         \
  __ROUTINE(name, __SHAPE, const T* alpha, const T* a, int lda, const T* b, int ldb,               \
            const T* beta, T* c, int ldc)
#define __EXTENSIONS(X, T)                                                                         \
  __BATCHES(X, T)                                                                                  \
  __ROUTINE(cublas##X##gemvBatched, cublasOperation_t op, int m, int n, const T* alpha,            \
            const T* const a[], int lda, const T* const x[], int incx, const T* beta,              \
            T* const y[], int incy, int batches)                                                   \
  __ROUTINE(cublas##X##gemvStridedBatched, cublasOperation_t op, int m, int n, const T* alpha,     \
            const T* a, int lda, long long strideA, const T* x, int incx, long long strideX,       \
            const T* beta, T* y, int incy, long long strideY, int batches)                         \
  __ROUTINE(cublas##X##trsmBatched, cublasSideMode_t side, cublasFillMode_t fill,                  \
            cublasOperation_t op, cublasDiagType_t diagonal, int m, int n, const T* alpha,         \
            const T* const a[], int lda, T* const b[], int ldb, int batches)                       \
  __ROUTINE(cublas##X##geam, cublasOperation_t onA, cublasOperation_t onB, int m, int n,           \
            const T* alpha, const T* a, int lda, const T* beta, const T* b, int ldb, T* c, int ldc)\
  __ROUTINE(cublas##X##dgmm, cublasSideMode_t side, int m, int n, const T* a, int lda, const T* x, \
            int incx, T* c, int ldc)                                                               \
  __ROUTINE(cublas##X##getrfBatched, int n, T* const a[], int lda, int* pivots, int* info,         \
            int batches)                                                                           \
  __ROUTINE(cublas##X##getrsBatched, cublasOperation_t op, int n, int columns, const T* const a[], \
            int lda, const int* pivots, T* const b[], int ldb, int* info, int batches)             \
  __ROUTINE(cublas##X##getriBatched, int n, const T* const a[], int lda, const int* pivots,        \
            T* const c[], int ldc, int* info, int batches)
__EXTENSIONS(S, float)
__EXTENSIONS(D, double)
__EXTENSIONS(C, cuComplex)
__EXTENSIONS(Z, cuDoubleComplex)
__PRODUCT(cublasCgemm3m, cuComplex)
__PRODUCT(cublasZgemm3m, cuDoubleComplex)
#ifdef __cplusplus
__PRODUCT(cublasHgemm, __half)
__BATCHES(H, __half)
#endif

__ROUTINE(cublasAxpyEx, int n, const void* alpha, cudaDataType typeAlpha, const void* x,
          cudaDataType typeX, int incx, void* y, cudaDataType typeY, int incy, cudaDataType compute)
__ROUTINE(cublasScalEx, int n, const void* alpha, cudaDataType typeAlpha, void* x,
          cudaDataType typeX, int incx, cudaDataType compute)
__ROUTINE(cublasDotEx, int n, const void* x, cudaDataType typeX, int incx, const void* y,
          cudaDataType typeY, int incy, void* result, cudaDataType typeResult, cudaDataType compute)
__ROUTINE(cublasNrm2Ex, int n, const void* x, cudaDataType typeX, int incx, void* result,
          cudaDataType typeResult, cudaDataType compute)
__ROUTINE(cublasSgemmEx, __SHAPE, const float* alpha, const void* a, cudaDataType typeA, int lda,
          const void* b, cudaDataType typeB, int ldb, const float* beta, void* c,
          cudaDataType typeC, int ldc)

#define __GEMM_EX(Compute)                                                                         \
  cublasGemmEx(cublasHandle_t handle, __SHAPE, const void* alpha, const void* a,                   \
               cudaDataType typeA, int lda, const void* b, cudaDataType typeB, int ldb,            \
               const void* beta, void* c, cudaDataType typeC, int ldc, Compute compute,            \
               cublasGemmAlgo_t algorithm)
#define __GEMM_BATCHED_EX(Compute)                                                                 \
  cublasGemmBatchedEx(cublasHandle_t handle, __SHAPE, const void* alpha, const void* const a[],    \
                      cudaDataType typeA, int lda, const void* const b[], cudaDataType typeB,      \
                      int ldb, const void* beta, void* const c[], cudaDataType typeC, int ldc,     \
                      int batches, Compute compute, cublasGemmAlgo_t algorithm)
#define __GEMM_STRIDED_EX(Compute)                                                                 \
  cublasGemmStridedBatchedEx(cublasHandle_t handle, __SHAPE, const void* alpha, const void* a,     \
                             cudaDataType typeA, int lda, long long strideA, const void* b,        \
                             cudaDataType typeB, int ldb, long long strideB, const void* beta,     \
                             void* c, cudaDataType typeC, int ldc, long long strideC, int batches, \
                             Compute compute, cublasGemmAlgo_t algorithm)
__CALL __GEMM_EX(cublasComputeType_t);
__CALL __GEMM_BATCHED_EX(cublasComputeType_t);
__CALL __GEMM_STRIDED_EX(cublasComputeType_t);
// clang-format on

#ifdef __cplusplus
}

#ifndef __LOCKSTEP_DEFINES_BLAS__
namespace __lockstep {
inline cublasComputeType_t computeTypeFor(cudaDataType type) {
  return type == CUDA_R_16F                         ? CUBLAS_COMPUTE_16F
         : type == CUDA_R_32I                       ? CUBLAS_COMPUTE_32I
         : type == CUDA_R_64F || type == CUDA_C_64F ? CUBLAS_COMPUTE_64F
                                                    : CUBLAS_COMPUTE_32F;
}
}  // namespace __lockstep

// Older programs name a data type to compute in.
inline cublasStatus_t __GEMM_EX(cudaDataType) {
  return cublasGemmEx(handle, onA, onB, m, n, k, alpha, a, typeA, lda, b, typeB, ldb, beta, c,
                      typeC, ldc, __lockstep::computeTypeFor(compute), algorithm);
}
inline cublasStatus_t __GEMM_BATCHED_EX(cudaDataType) {
  return cublasGemmBatchedEx(handle, onA, onB, m, n, k, alpha, a, typeA, lda, b, typeB, ldb, beta,
                             c, typeC, ldc, batches, __lockstep::computeTypeFor(compute),
                             algorithm);
}
inline cublasStatus_t __GEMM_STRIDED_EX(cudaDataType) {
  return cublasGemmStridedBatchedEx(handle, onA, onB, m, n, k, alpha, a, typeA, lda, strideA, b,
                                    typeB, ldb, strideB, beta, c, typeC, ldc, strideC, batches,
                                    __lockstep::computeTypeFor(compute), algorithm);
}
#endif
#endif

#undef __GEMM_STRIDED_EX
#undef __GEMM_BATCHED_EX
#undef __GEMM_EX
#undef __EXTENSIONS
#undef __PRODUCT
#undef __BATCHES
#undef __TRANSFERS
#undef __SHAPE
#undef __ROUTINE
#undef __CALL

#endif
