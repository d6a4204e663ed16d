// cuBLAS's entry points for the general matrix product.
#include "interfaces/libraries/blas/call.h"
#include "interfaces/libraries/blas/product.h"
#include "interfaces/libraries/common/numbers.h"

namespace lockstep::libraries::blas {
namespace {

using Op = cublasOperation_t;

cudaDataType factorTypeFor(cublasComputeType_t compute, cudaDataType output) {
  if (isComplex(output)) return output;
  switch (compute) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC:
      return CUDA_R_16F;
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
      return CUDA_R_64F;
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC:
      return CUDA_R_32I;
    default:
      return CUDA_R_32F;
  }
}

void submit(const Call& call, Product product, const void* alpha, const void* beta) {
  product.d = product.c;
  product.factorType = factorTypeFor(product.compute, product.c.type);
  checkProduct(product, call.name());
  product.alpha = {alpha, product.factorType, call.scalarsAreOnHost(), call.name()};
  product.beta = {beta, product.factorType, call.scalarsAreOnHost(), call.name()};
  call.enqueue([product](DeviceBytes& memory) { multiply(product, memory); });
}

void stridedEx(Call& call, Op onA, Op onB, int m, int n, int k, const void* alpha, const void* a,
               cudaDataType typeA, int lda, long long strideA, const void* b, cudaDataType typeB,
               int ldb, long long strideB, const void* beta, void* c, cudaDataType typeC, int ldc,
               long long strideC, int batches, cublasComputeType_t compute,
               cublasGemmAlgo_t /*algorithm*/) {
  submit(call,
         {onA,
          onB,
          m,
          n,
          k,
          batches,
          {a, typeA, lda, strideA},
          {b, typeB, ldb, strideB},
          {c, typeC, ldc, strideC},
          {},
          compute},
         alpha, beta);
}

void batchedEx(Call& call, Op onA, Op onB, int m, int n, int k, const void* alpha,
               const void* const a[], cudaDataType typeA, int lda, const void* const b[],
               cudaDataType typeB, int ldb, const void* beta, void* const c[], cudaDataType typeC,
               int ldc, int batches, cublasComputeType_t compute, cublasGemmAlgo_t /*algorithm*/) {
  const auto list = [](const void* const* pointers, cudaDataType type, int leading) {
    return Stored{.address = static_cast<const void*>(pointers),
                  .type = type,
                  .leading = leading,
                  .isList = true};
  };
  submit(call,
         {onA,
          onB,
          m,
          n,
          k,
          batches,
          list(a, typeA, lda),
          list(b, typeB, ldb),
          list(c, typeC, ldc),
          {},
          compute},
         alpha, beta);
}

void gemmEx(Call& call, Op onA, Op onB, int m, int n, int k, const void* alpha, const void* a,
            cudaDataType typeA, int lda, const void* b, cudaDataType typeB, int ldb,
            const void* beta, void* c, cudaDataType typeC, int ldc, cublasComputeType_t compute,
            cublasGemmAlgo_t algorithm) {
  stridedEx(call, onA, onB, m, n, k, alpha, a, typeA, lda, 0, b, typeB, ldb, 0, beta, c, typeC, ldc,
            0, 1, compute, algorithm);
}

void sgemmEx(Call& call, Op onA, Op onB, int m, int n, int k, const float* alpha, const void* a,
             cudaDataType typeA, int lda, const void* b, cudaDataType typeB, int ldb,
             const float* beta, void* c, cudaDataType typeC, int ldc) {
  gemmEx(call, onA, onB, m, n, k, alpha, a, typeA, lda, b, typeB, ldb, beta, c, typeC, ldc,
         CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}

template <class T, cudaDataType kType, cublasComputeType_t kCompute>
struct Typed {
  static void strided(Call& call, Op onA, Op onB, int m, int n, int k, const T* alpha, const T* a,
                      int lda, long long strideA, const T* b, int ldb, long long strideB,
                      const T* beta, T* c, int ldc, long long strideC, int batches) {
    stridedEx(call, onA, onB, m, n, k, alpha, a, kType, lda, strideA, b, kType, ldb, strideB, beta,
              c, kType, ldc, strideC, batches, kCompute, CUBLAS_GEMM_DEFAULT);
  }

  static void batched(Call& call, Op onA, Op onB, int m, int n, int k, const T* alpha,
                      const T* const a[], int lda, const T* const b[], int ldb, const T* beta,
                      T* const c[], int ldc, int batches) {
    batchedEx(call, onA, onB, m, n, k, alpha, reinterpret_cast<const void* const*>(a), kType, lda,
              reinterpret_cast<const void* const*>(b), kType, ldb, beta,
              reinterpret_cast<void* const*>(c), kType, ldc, batches, kCompute,
              CUBLAS_GEMM_DEFAULT);
  }

  static void one(Call& call, Op onA, Op onB, int m, int n, int k, const T* alpha, const T* a,
                  int lda, const T* b, int ldb, const T* beta, T* c, int ldc) {
    strided(call, onA, onB, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1);
  }
};

using H = Typed<__half, CUDA_R_16F, CUBLAS_COMPUTE_16F>;
using S = Typed<float, CUDA_R_32F, CUBLAS_COMPUTE_32F>;
using D = Typed<double, CUDA_R_64F, CUBLAS_COMPUTE_64F>;
using C = Typed<cuComplex, CUDA_C_32F, CUBLAS_COMPUTE_32F>;
using Z = Typed<cuDoubleComplex, CUDA_C_64F, CUBLAS_COMPUTE_64F>;

}  // namespace

#define DEFINE_PRODUCTS(Letter, plain)                 \
  DEFINE(cublas##Letter##plain, Letter::one)           \
  DEFINE(cublas##Letter##gemmBatched, Letter::batched) \
  DEFINE(cublas##Letter##gemmStridedBatched, Letter::strided)
DEFINE_PRODUCTS(H, gemm)
DEFINE_PRODUCTS(S, gemm_v2)
DEFINE_PRODUCTS(D, gemm_v2)
DEFINE_PRODUCTS(C, gemm_v2)
DEFINE_PRODUCTS(Z, gemm_v2)
DEFINE(cublasCgemm3m, C::one)
DEFINE(cublasZgemm3m, Z::one)
DEFINE(cublasSgemmEx, sgemmEx)
DEFINE(cublasGemmEx, gemmEx)
DEFINE(cublasGemmBatchedEx, batchedEx)
DEFINE(cublasGemmStridedBatchedEx, stridedEx)

}  // namespace lockstep::libraries::blas
