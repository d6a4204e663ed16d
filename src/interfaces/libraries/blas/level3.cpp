// The routines on several matrices, apart from the general product.
#include "interfaces/libraries/blas/call.h"

namespace lockstep::libraries::blas {
namespace {

template <class T, bool kIsHermitian>
struct Symmetric {
  using Factor = std::conditional_t<kIsHermitian, Real<T>, T>;

  /// For real types, conjugation means nothing. The others have only one of the two transpositions.
  static CBLAS_TRANSPOSE transposition(cublasOperation_t op) {
    require(!kIsComplex<T> || op != (kIsHermitian ? CUBLAS_OP_T : CUBLAS_OP_C));
    return toCblas(op);
  }

  template <class Plain, class Hermitian>
  static auto choose(Plain plain, Hermitian hermitian) {
    return std::get<kIsHermitian ? 1 : 0>(std::pair{plain, hermitian});
  }

  static void mm(Call& call, cublasSideMode_t side, cublasFillMode_t fill, int m, int n,
                 const T* alpha, const T* a, int lda, const T* b, int ldb, const T* beta, T* c,
                 int ldc) {
    call.run(choose(CBLAS(symm), CBLAS_OR(symm, hemm)), CblasColMajor, toCblas(side), toCblas(fill),
             m, n, call.scalar(alpha),
             in(a, triangleOf(fill, side == CUBLAS_SIDE_LEFT ? m : n, lda)), lda,
             in(b, matrixOf(m, n, ldb)), ldb, call.scalar(beta),
             scaled(call.scalar(beta), c, matrixOf(m, n, ldc)), ldc);
  }

  static void rk(Call& call, cublasFillMode_t fill, cublasOperation_t op, int n, int k,
                 const Factor* alpha, const T* a, int lda, const Factor* beta, T* c, int ldc) {
    call.run(choose(CBLAS(syrk), CBLAS_OR(syrk, herk)), CblasColMajor, toCblas(fill),
             transposition(op), n, k, call.scalar(alpha), in(a, matrixOf(op, n, k, lda)), lda,
             call.scalar(beta), scaled(call.scalar(beta), c, triangleOf(fill, n, ldc)), ldc);
  }

  static void r2k(Call& call, cublasFillMode_t fill, cublasOperation_t op, int n, int k,
                  const T* alpha, const T* a, int lda, const T* b, int ldb, const Factor* beta,
                  T* c, int ldc) {
    call.run(choose(CBLAS(syr2k), CBLAS_OR(syr2k, her2k)), CblasColMajor, toCblas(fill),
             transposition(op), n, k, call.scalar(alpha), in(a, matrixOf(op, n, k, lda)), lda,
             in(b, matrixOf(op, n, k, ldb)), ldb, call.scalar(beta),
             scaled(call.scalar(beta), c, triangleOf(fill, n, ldc)), ldc);
  }
};

/// Unlike BLAS's, this one leaves b as it is.
template <class T>
void trmm(Call& call, cublasSideMode_t side, cublasFillMode_t fill, cublasOperation_t op,
          cublasDiagType_t diagonal, int m, int n, const T* alpha, const T* a, int lda, const T* b,
          int ldb, T* c, int ldc) {
  const auto multiply = [=, half = toCblas(fill), transposes = toCblas(op)](
                            auto factor, const T* triangle, const T* from, T* to) {
    for (int64_t column = 0; column < n && from != to; ++column)
      std::copy_n(from + column * ldb, m, to + column * ldc);
    CBLAS(trmm)(CblasColMajor, toCblas(side), half, transposes, toCblas(diagonal), m, n, factor,
                triangle, lda, to, ldc);
  };
  call.run(multiply, call.scalar(alpha),
           in(a, triangleOf(fill, side == CUBLAS_SIDE_LEFT ? m : n, lda, diagonal)),
           in(b, matrixOf(m, n, ldb)), out(c, matrixOf(m, n, ldc)));
}

/// `operandsOf` gives the addresses of a and b for each batch.
template <class T, class Operands>
void solveEach(Call& call, cublasSideMode_t side, cublasFillMode_t fill, cublasOperation_t op,
               cublasDiagType_t diagonal, int m, int n, const T* alpha, int lda, int ldb,
               int batches, Operands operandsOf) {
  require(batches >= 0);
  call.enqueue([=, transposes = toCblas(op), factor = call.scalar(alpha),
                triangle = triangleOf(fill, side == CUBLAS_SIDE_LEFT ? m : n, lda, diagonal),
                sides = matrixOf(m, n, ldb)](DeviceBytes& memory) {
    for (int batch = 0; batch < batches; ++batch) {
      const auto [a, b] = operandsOf(memory, batch);
      CBLAS(trsm)(CblasColMajor, toCblas(side), toCblas(fill), transposes, toCblas(diagonal), m, n,
                  factor.resolve(memory), in(a, triangle).resolve(memory), lda,
                  inOut(b, sides).resolve(memory), ldb);
    }
  });
}

template <class T>
void trsm(Call& call, cublasSideMode_t side, cublasFillMode_t fill, cublasOperation_t op,
          cublasDiagType_t diagonal, int m, int n, const T* alpha, const T* a, int lda, T* b,
          int ldb) {
  solveEach(call, side, fill, op, diagonal, m, n, alpha, lda, ldb, 1,
            [=](DeviceBytes&, int) { return std::pair{a, b}; });
}

template <class T>
void trsmBatched(Call& call, cublasSideMode_t side, cublasFillMode_t fill, cublasOperation_t op,
                 cublasDiagType_t diagonal, int m, int n, const T* alpha, const T* const a[],
                 int lda, T* const b[], int ldb, int batches) {
  solveEach(call, side, fill, op, diagonal, m, n, alpha, lda, ldb, batches,
            [=](DeviceBytes& memory, int batch) {
              return std::pair{pointerIn(memory, a, batch), pointerIn(memory, b, batch)};
            });
}

/// One term of geam. Its matrix need not exist if its factor is zero.
template <class T>
struct Term {
  auto resolve(DeviceBytes& memory) const {
    const Number<T> by = factor.get(memory);
    const T* values = by != Number<T>{} ? matrix.resolve(memory) : nullptr;
    return [by, values, op = op, leading = matrix.shape.leading](int64_t row, int64_t column) {
      if (values == nullptr) return Number<T>{};
      Number<T> value =
          numberOf(values[op == CUBLAS_OP_N ? column * leading + row : row * leading + column]);
      if constexpr (kIsComplex<T>) value = op == CUBLAS_OP_C ? std::conj(value) : value;
      return by * value;
    };
  }

  Scalar<T> factor;
  cublasOperation_t op;
  Operand<const T> matrix;
};

template <class T>
void geam(Call& call, cublasOperation_t onA, cublasOperation_t onB, int m, int n, const T* alpha,
          const T* a, int lda, const T* beta, const T* b, int ldb, T* c, int ldc) {
  require((a != c || (onA == CUBLAS_OP_N && lda == ldc)) &&
          (b != c || (onB == CUBLAS_OP_N && ldb == ldc)));
  const auto add = [=](auto left, auto right, T* to) {
    for (int64_t column = 0; column < n; ++column) {
      for (int64_t row = 0; row < m; ++row)
        reinterpret_cast<Number<T>*>(to)[column * ldc + row] =
            left(row, column) + right(row, column);
    }
  };
  call.run(add, Term<T>{call.scalar(alpha), onA, in(a, matrixOf(onA, m, n, lda))},
           Term<T>{call.scalar(beta), onB, in(b, matrixOf(onB, m, n, ldb))},
           out(c, matrixOf(m, n, ldc)));
}

template <class T>
void dgmm(Call& call, cublasSideMode_t side, int m, int n, const T* a, int lda, const T* x,
          int incx, T* c, int ldc) {
  const int64_t count = side == CUBLAS_SIDE_LEFT ? m : n;
  const auto scale = [=](const T* from, const T* factors, T* to) {
    for (int64_t column = 0; column < n; ++column) {
      for (int64_t row = 0; row < m; ++row) {
        const int64_t index =
            (side == CUBLAS_SIDE_LEFT ? row : column) - (incx < 0 ? count - 1 : 0);
        reinterpret_cast<Number<T>*>(to)[column * ldc + row] =
            numberOf(from[column * lda + row]) * numberOf(factors[index * incx]);
      }
    }
  };
  call.run(scale, in(a, matrixOf(m, n, lda)), in(x, vectorOf(count, incx)),
           out(c, matrixOf(m, n, ldc)));
}

}  // namespace

#define DEFINE_SYMMETRIC(prefix, T, isHermitian)               \
  DEFINE(cublas##prefix##mm_v2, Symmetric<T, isHermitian>::mm) \
  DEFINE(cublas##prefix##rk_v2, Symmetric<T, isHermitian>::rk) \
  DEFINE(cublas##prefix##r2k_v2, Symmetric<T, isHermitian>::r2k)
DEFINE_SYMMETRIC(Ssy, float, false)
DEFINE_SYMMETRIC(Dsy, double, false)
DEFINE_SYMMETRIC(Csy, cuComplex, false)
DEFINE_SYMMETRIC(Zsy, cuDoubleComplex, false)
DEFINE_SYMMETRIC(Che, cuComplex, true)
DEFINE_SYMMETRIC(Zhe, cuDoubleComplex, true)
DEFINE_ALL(trmm_v2, trmm)
DEFINE_ALL(trsm_v2, trsm)
DEFINE_ALL(trsmBatched, trsmBatched)
DEFINE_ALL(geam, geam)
DEFINE_ALL(dgmm, dgmm)

}  // namespace lockstep::libraries::blas
