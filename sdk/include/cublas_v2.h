// The part of cuBLAS with which C++ programs set up, and check their own kernels: handles,
// transfers and real matrix products. It computes on the host, so it is no yardstick for speed.
#ifndef CUBLAS_V2_H_
#define CUBLAS_V2_H_

#include "lockstep/host_blas.h"

enum cublasStatus_t {
  CUBLAS_STATUS_SUCCESS = 0,
  CUBLAS_STATUS_NOT_INITIALIZED = 1,
  CUBLAS_STATUS_ALLOC_FAILED = 3,
  CUBLAS_STATUS_INVALID_VALUE = 7,
  CUBLAS_STATUS_ARCH_MISMATCH = 8,
  CUBLAS_STATUS_MAPPING_ERROR = 11,
  CUBLAS_STATUS_EXECUTION_FAILED = 13,
  CUBLAS_STATUS_INTERNAL_ERROR = 14,
  CUBLAS_STATUS_NOT_SUPPORTED = 15,
  CUBLAS_STATUS_LICENSE_ERROR = 16
};
enum cublasOperation_t { CUBLAS_OP_N = 0, CUBLAS_OP_T = 1, CUBLAS_OP_C = 2 };
enum cublasMath_t {
  CUBLAS_DEFAULT_MATH = 0,
  CUBLAS_TENSOR_OP_MATH = 1,
  CUBLAS_PEDANTIC_MATH = 2,
  CUBLAS_TF32_TENSOR_OP_MATH = 3
};
enum cublasGemmAlgo_t {
  CUBLAS_GEMM_DFALT = -1,
  CUBLAS_GEMM_DEFAULT = -1,
  CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99
};
enum cublasComputeType_t {
  CUBLAS_COMPUTE_16F = 64,
  CUBLAS_COMPUTE_32F = 68,
  CUBLAS_COMPUTE_32F_PEDANTIC = 69,
  CUBLAS_COMPUTE_64F = 70,
  CUBLAS_COMPUTE_32F_FAST_16F = 74,
  CUBLAS_COMPUTE_32F_FAST_16BF = 75,
  CUBLAS_COMPUTE_32F_FAST_TF32 = 77
};

typedef struct cublasContext {
  cudaStream_t stream = nullptr;
  cublasMath_t math = CUBLAS_DEFAULT_MATH;
}* cublasHandle_t;

namespace __lockstep {
namespace blas {

template <class _Action>
cublasStatus_t with(cublasHandle_t handle, _Action action) {
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  action(*handle);
  return CUBLAS_STATUS_SUCCESS;
}

/// The type of alpha and beta. Older programs name it in place of a cublasComputeType_t.
struct Scalar {
  Scalar(cudaDataType given) : type(given) {}
  Scalar(cublasComputeType_t given)
      : type(given == CUBLAS_COMPUTE_16F   ? CUDA_R_16F
             : given == CUBLAS_COMPUTE_64F ? CUDA_R_64F
                                           : CUDA_R_32F) {}

  double at(const void* address) const {
    double value = 0;
    withType(type, [&](auto convert) {
      value = toDouble(*static_cast<const decltype(convert(0))*>(address));
    });
    return value;
  }

  cudaDataType type;
};

inline cublasStatus_t product(cublasHandle_t handle, double alpha, const Matrix& a, const Matrix& b,
                              double beta, const Matrix& c) {
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (!a.isValid() || !b.isValid() || !c.isValid()) return CUBLAS_STATUS_INVALID_VALUE;
  if (!bytesOf(a.type) || !bytesOf(b.type) || !bytesOf(c.type)) return CUBLAS_STATUS_NOT_SUPPORTED;
  // A copy from pageable memory may return before it has landed.
  const bool done = !cudaStreamSynchronize(handle->stream) && multiply(alpha, a, b, beta, c) &&
                    !cudaStreamSynchronize(nullptr);
  return done ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

inline const void* advanced(const void* address, cudaDataType type, long long elements) {
  return static_cast<const char*>(address) + elements * static_cast<long long>(bytesOf(type));
}

}  // namespace blas
}  // namespace __lockstep

inline cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}
inline cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  return __lockstep::blas::with(handle, [](cublasContext& context) { delete &context; });
}
inline cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  return __lockstep::blas::with(handle, [&](cublasContext& context) { context.stream = stream; });
}
inline cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t* stream) {
  return __lockstep::blas::with(handle, [&](cublasContext& context) { *stream = context.stream; });
}
inline cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t math) {
  return __lockstep::blas::with(handle, [&](cublasContext& context) { context.math = math; });
}
inline cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* math) {
  return __lockstep::blas::with(handle, [&](cublasContext& context) { *math = context.math; });
}

inline const char* cublasGetStatusString(cublasStatus_t status) {
  return status == CUBLAS_STATUS_SUCCESS           ? "success"
         : status == CUBLAS_STATUS_NOT_INITIALIZED ? "there is no handle"
         : status == CUBLAS_STATUS_INVALID_VALUE   ? "invalid argument"
         : status == CUBLAS_STATUS_NOT_SUPPORTED   ? "not supported"
                                                   : "the operation failed";
}

inline cublasStatus_t cublasSetMatrix(int rows, int columns, int bytes, const void* from,
                                      int fromLeading, void* to, int toLeading) {
  if (rows < 0 || columns < 0 || bytes <= 0 || fromLeading <= 0 || toLeading <= 0)
    return CUBLAS_STATUS_INVALID_VALUE;
  const size_t size = bytes;
  return cudaMemcpy2D(to, toLeading * size, from, fromLeading * size, rows * size, columns,
                      cudaMemcpyDefault)
             ? CUBLAS_STATUS_MAPPING_ERROR
             : CUBLAS_STATUS_SUCCESS;
}
inline cublasStatus_t cublasGetMatrix(int rows, int columns, int bytes, const void* from,
                                      int fromLeading, void* to, int toLeading) {
  return cublasSetMatrix(rows, columns, bytes, from, fromLeading, to, toLeading);
}
inline cublasStatus_t cublasSetVector(int count, int bytes, const void* from, int fromStep,
                                      void* to, int toStep) {
  return cublasSetMatrix(1, count, bytes, from, fromStep, to, toStep);
}
inline cublasStatus_t cublasGetVector(int count, int bytes, const void* from, int fromStep,
                                      void* to, int toStep) {
  return cublasSetVector(count, bytes, from, fromStep, to, toStep);
}

#define __SHAPE \
  cublasHandle_t handle, cublasOperation_t onA, cublasOperation_t onB, int m, int n, int k

inline cublasStatus_t cublasGemmStridedBatchedEx(__SHAPE, const void* alpha, const void* a,
                                                 cudaDataType typeA, int lda, long long strideA,
                                                 const void* b, cudaDataType typeB, int ldb,
                                                 long long strideB, const void* beta, void* c,
                                                 cudaDataType typeC, int ldc, long long strideC,
                                                 int batches, __lockstep::blas::Scalar scalar,
                                                 cublasGemmAlgo_t) {
  using namespace __lockstep::blas;
  cublasStatus_t status = batches < 0 ? CUBLAS_STATUS_INVALID_VALUE : CUBLAS_STATUS_SUCCESS;
  for (int batch = 0; batch < batches && !status; ++batch) {
    status = product(handle, scalar.at(alpha),
                     {advanced(a, typeA, batch * strideA), typeA, m, k, lda, onA != CUBLAS_OP_N},
                     {advanced(b, typeB, batch * strideB), typeB, k, n, ldb, onB != CUBLAS_OP_N},
                     scalar.at(beta), {advanced(c, typeC, batch * strideC), typeC, m, n, ldc});
  }
  return status;
}

inline cublasStatus_t cublasGemmEx(__SHAPE, const void* alpha, const void* a, cudaDataType typeA,
                                   int lda, const void* b, cudaDataType typeB, int ldb,
                                   const void* beta, void* c, cudaDataType typeC, int ldc,
                                   __lockstep::blas::Scalar scalar, cublasGemmAlgo_t algorithm) {
  return cublasGemmStridedBatchedEx(handle, onA, onB, m, n, k, alpha, a, typeA, lda, 0, b, typeB,
                                    ldb, 0, beta, c, typeC, ldc, 0, 1, scalar, algorithm);
}

#define __PRODUCTS(letter, T, type)                                                                \
  inline cublasStatus_t cublas##letter##gemmStridedBatched(                                        \
      __SHAPE, const T* alpha, const T* a, int lda, long long strideA, const T* b, int ldb,        \
      long long strideB, const T* beta, T* c, int ldc, long long strideC, int batches) {           \
    return cublasGemmStridedBatchedEx(handle, onA, onB, m, n, k, alpha, a, type, lda, strideA, b,  \
                                      type, ldb, strideB, beta, c, type, ldc, strideC, batches,    \
                                      type, CUBLAS_GEMM_DEFAULT);                                  \
  }                                                                                                \
  inline cublasStatus_t cublas##letter##gemm(__SHAPE, const T* alpha, const T* a, int lda,         \
                                             const T* b, int ldb, const T* beta, T* c, int ldc) {  \
    return cublas##letter##gemmStridedBatched(handle, onA, onB, m, n, k, alpha, a, lda, 0, b, ldb, \
                                              0, beta, c, ldc, 0, 1);                              \
  }                                                                                                \
  inline cublasStatus_t cublas##letter##gemv(                                                      \
      cublasHandle_t handle, cublasOperation_t onA, int m, int n, const T* alpha, const T* a,      \
      int lda, const T* x, int stepX, const T* beta, T* y, int stepY) {                            \
    const bool plain = onA == CUBLAS_OP_N;                                                         \
    return cublas##letter##gemm(handle, CUBLAS_OP_N, plain ? CUBLAS_OP_T : CUBLAS_OP_N, 1,         \
                                plain ? m : n, plain ? n : m, alpha, x, stepX, a, lda, beta, y,    \
                                stepY);                                                            \
  }
__PRODUCTS(H, __half, CUDA_R_16F)
__PRODUCTS(S, float, CUDA_R_32F)
__PRODUCTS(D, double, CUDA_R_64F)
#undef __PRODUCTS
#undef __SHAPE

#endif
