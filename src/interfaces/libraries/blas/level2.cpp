// The routines on a matrix and vectors. For complex types, those for symmetric matrices stand for
// the Hermitian ones.
#include "interfaces/libraries/blas/call.h"

namespace lockstep::libraries::blas {
namespace {

Shape stepped(int count, int step) {
  require(count >= 0 && step != 0);
  return vectorOf(count, step);
}

/// The vectors x and y that go with an m by n matrix. With an empty one, y is not touched.
std::pair<Shape, Shape> vectorsFor(cublasOperation_t op, int m, int n, int incx, int incy) {
  if (m == 0 || n == 0) m = n = 0;
  if (op != CUBLAS_OP_N) std::swap(m, n);
  return {stepped(n, incx), stepped(m, incy)};
}

/// `operandsOf` gives the addresses of a, x and y for each batch.
template <class T, class Operands>
void multiplyEach(Call& call, cublasOperation_t op, int m, int n, const T* alpha, int lda, int incx,
                  const T* beta, int incy, int batches, Operands operandsOf) {
  require(batches >= 0);
  call.enqueue([=, transposes = toCblas(op), matrix = matrixOf(m, n, lda),
                vectors = vectorsFor(op, m, n, incx, incy), factor = call.scalar(alpha),
                kept = call.scalar(beta)](DeviceBytes& memory) {
    for (int batch = 0; batch < batches; ++batch) {
      const auto [a, x, y] = operandsOf(memory, batch);
      CBLAS(gemv)(CblasColMajor, transposes, m, n, factor.resolve(memory),
                  in(a, matrix).resolve(memory), lda, in(x, vectors.first).resolve(memory), incx,
                  kept.resolve(memory), scaled(kept, y, vectors.second).resolve(memory), incy);
    }
  });
}

template <class T>
void gemvStrided(Call& call, cublasOperation_t op, int m, int n, const T* alpha, const T* a,
                 int lda, long long strideA, const T* x, int incx, long long strideX, const T* beta,
                 T* y, int incy, long long strideY, int batches) {
  multiplyEach(call, op, m, n, alpha, lda, incx, beta, incy, batches, [=](DeviceBytes&, int batch) {
    return std::tuple{a + batch * strideA, x + batch * strideX, y + batch * strideY};
  });
}

template <class T>
void gemvBatched(Call& call, cublasOperation_t op, int m, int n, const T* alpha, const T* const a[],
                 int lda, const T* const x[], int incx, const T* beta, T* const y[], int incy,
                 int batches) {
  multiplyEach(call, op, m, n, alpha, lda, incx, beta, incy, batches,
               [=](DeviceBytes& memory, int batch) {
                 return std::tuple{pointerIn(memory, a, batch), pointerIn(memory, x, batch),
                                   pointerIn(memory, y, batch)};
               });
}

template <class T>
void gemv(Call& call, cublasOperation_t op, int m, int n, const T* alpha, const T* a, int lda,
          const T* x, int incx, const T* beta, T* y, int incy) {
  gemvStrided(call, op, m, n, alpha, a, lda, 0, x, incx, 0, beta, y, incy, 0, 1);
}

template <class T>
void gbmv(Call& call, cublasOperation_t op, int m, int n, int below, int above, const T* alpha,
          const T* a, int lda, const T* x, int incx, const T* beta, T* y, int incy) {
  const auto [from, to] = vectorsFor(op, m, n, incx, incy);
  call.run(CBLAS(gbmv), CblasColMajor, toCblas(op), m, n, below, above, call.scalar(alpha),
           in(a, bandOf(m, n, below, above, lda)), lda, in(x, from), incx, call.scalar(beta),
           scaled(call.scalar(beta), y, to), incy);
}

template <class T, bool kConjugates = false>
void ger(Call& call, int m, int n, const T* alpha, const T* x, int incx, const T* y, int incy, T* a,
         int lda) {
  call.run(kConjugates ? CBLAS_OR(ger, gerc) : CBLAS_OR(ger, geru), CblasColMajor, m, n,
           call.scalar(alpha), in(x, stepped(m, incx)), incx, in(y, stepped(n, incy)), incy,
           inOut(a, matrixOf(m, n, lda)), lda);
}

template <class T>
constexpr auto kGerc = ger<T, true>;

template <class T>
void symv(Call& call, cublasFillMode_t fill, int n, const T* alpha, const T* a, int lda, const T* x,
          int incx, const T* beta, T* y, int incy) {
  call.run(CBLAS_OR(symv, hemv), CblasColMajor, toCblas(fill), n, call.scalar(alpha),
           in(a, triangleOf(fill, n, lda)), lda, in(x, stepped(n, incx)), incx, call.scalar(beta),
           scaled(call.scalar(beta), y, stepped(n, incy)), incy);
}

template <class T>
void sbmv(Call& call, cublasFillMode_t fill, int n, int k, const T* alpha, const T* a, int lda,
          const T* x, int incx, const T* beta, T* y, int incy) {
  call.run(CBLAS_OR(sbmv, hbmv), CblasColMajor, toCblas(fill), n, k, call.scalar(alpha),
           in(a, bandOf(fill, n, k, lda)), lda, in(x, stepped(n, incx)), incx, call.scalar(beta),
           scaled(call.scalar(beta), y, stepped(n, incy)), incy);
}

template <class T>
void spmv(Call& call, cublasFillMode_t fill, int n, const T* alpha, const T* a, const T* x,
          int incx, const T* beta, T* y, int incy) {
  call.run(CBLAS_OR(spmv, hpmv), CblasColMajor, toCblas(fill), n, call.scalar(alpha),
           in(a, packedOf(n)), in(x, stepped(n, incx)), incx, call.scalar(beta),
           scaled(call.scalar(beta), y, stepped(n, incy)), incy);
}

template <class T>
void syr(Call& call, cublasFillMode_t fill, int n, const Real<T>* alpha, const T* x, int incx, T* a,
         int lda) {
  call.run(CBLAS_OR(syr, her), CblasColMajor, toCblas(fill), n, call.scalar(alpha),
           in(x, stepped(n, incx)), incx, inOut(a, triangleOf(fill, n, lda)), lda);
}

template <class T>
void spr(Call& call, cublasFillMode_t fill, int n, const Real<T>* alpha, const T* x, int incx,
         T* a) {
  call.run(CBLAS_OR(spr, hpr), CblasColMajor, toCblas(fill), n, call.scalar(alpha),
           in(x, stepped(n, incx)), incx, inOut(a, packedOf(n)));
}

template <class T>
void syr2(Call& call, cublasFillMode_t fill, int n, const T* alpha, const T* x, int incx,
          const T* y, int incy, T* a, int lda) {
  call.run(CBLAS_OR(syr2, her2), CblasColMajor, toCblas(fill), n, call.scalar(alpha),
           in(x, stepped(n, incx)), incx, in(y, stepped(n, incy)), incy,
           inOut(a, triangleOf(fill, n, lda)), lda);
}

template <class T>
void spr2(Call& call, cublasFillMode_t fill, int n, const T* alpha, const T* x, int incx,
          const T* y, int incy, T* a) {
  call.run(CBLAS_OR(spr2, hpr2), CblasColMajor, toCblas(fill), n, call.scalar(alpha),
           in(x, stepped(n, incx)), incx, in(y, stepped(n, incy)), incy, inOut(a, packedOf(n)));
}

/// Multiplies by a triangular matrix, or by its inverse.
template <class T, bool kSolves>
struct Triangular {
  static void whole(Call& call, cublasFillMode_t fill, cublasOperation_t op,
                    cublasDiagType_t diagonal, int n, const T* a, int lda, T* x, int incx) {
    call.run(kSolves ? CBLAS(trsv) : CBLAS(trmv), CblasColMajor, toCblas(fill), toCblas(op),
             toCblas(diagonal), n, in(a, triangleOf(fill, n, lda, diagonal)), lda,
             inOut(x, stepped(n, incx)), incx);
  }

  static void band(Call& call, cublasFillMode_t fill, cublasOperation_t op,
                   cublasDiagType_t diagonal, int n, int k, const T* a, int lda, T* x, int incx) {
    call.run(kSolves ? CBLAS(tbsv) : CBLAS(tbmv), CblasColMajor, toCblas(fill), toCblas(op),
             toCblas(diagonal), n, k, in(a, bandOf(fill, n, k, lda, diagonal)), lda,
             inOut(x, stepped(n, incx)), incx);
  }

  static void packed(Call& call, cublasFillMode_t fill, cublasOperation_t op,
                     cublasDiagType_t diagonal, int n, const T* a, T* x, int incx) {
    call.run(kSolves ? CBLAS(tpsv) : CBLAS(tpmv), CblasColMajor, toCblas(fill), toCblas(op),
             toCblas(diagonal), n, in(a, packedOf(n)), inOut(x, stepped(n, incx)), incx);
  }
};

}  // namespace

DEFINE_ALL(gemv_v2, gemv)
DEFINE_ALL(gemvBatched, gemvBatched)
DEFINE_ALL(gemvStridedBatched, gemvStrided)
DEFINE_ALL(gbmv_v2, gbmv)
DEFINE_PAIR(ger_v2, geru_v2, ger)
DEFINE_COMPLEX(gerc_v2, kGerc)
DEFINE_PAIR(symv_v2, hemv_v2, symv)
DEFINE_PAIR(sbmv_v2, hbmv_v2, sbmv)
DEFINE_PAIR(spmv_v2, hpmv_v2, spmv)
DEFINE_PAIR(syr_v2, her_v2, syr)
DEFINE_PAIR(spr_v2, hpr_v2, spr)
DEFINE_PAIR(syr2_v2, her2_v2, syr2)
DEFINE_PAIR(spr2_v2, hpr2_v2, spr2)

#define DEFINE_TRIANGULAR(letter, T, action, solves)                    \
  DEFINE(cublas##letter##tr##action##_v2, Triangular<T, solves>::whole) \
  DEFINE(cublas##letter##tb##action##_v2, Triangular<T, solves>::band)  \
  DEFINE(cublas##letter##tp##action##_v2, Triangular<T, solves>::packed)
#define DEFINE_BOTH(letter, T) \
  DEFINE_TRIANGULAR(letter, T, mv, false) DEFINE_TRIANGULAR(letter, T, sv, true)
DEFINE_BOTH(S, float)
DEFINE_BOTH(D, double)
DEFINE_BOTH(C, cuComplex)
DEFINE_BOTH(Z, cuDoubleComplex)

}  // namespace lockstep::libraries::blas
