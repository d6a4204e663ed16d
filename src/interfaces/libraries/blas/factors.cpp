// Batches of LU factorisations, and their uses. Without an array of pivots, no rows are exchanged,
// which LAPACK cannot do.
#include "interfaces/libraries/blas/call.h"

namespace lockstep::libraries::blas {
namespace {

template <class T>
T constant(Real<T> value) {
  if constexpr (kIsComplex<T>) {
    return {value, 0};
  } else {
    return value;
  }
}

/// The first zero on the diagonal, counted from 1, or 0.
template <class T>
int firstZero(const T* a, int n, int64_t lda) {
  for (int index = 0; index < n; ++index) {
    if (numberOf(a[index * lda + index]) == Number<T>{}) return index + 1;
  }
  return 0;
}

template <class T>
void factorise(DeviceBytes& memory, T* a, int n, int lda, int* pivots) {
  const Scalar<T> minusOne{constant<T>(-1)};
  for (int step = 0; step < n; ++step) {
    T* const corner = a + int64_t{step} * lda + step;
    const int rest = n - step - 1;
    if (pivots != nullptr) {
      const int row = step + static_cast<int>(pick<T>(cblas_isamax, cblas_idamax, cblas_icamax,
                                                      cblas_izamax)(rest + 1, corner, 1));
      pivots[step] = row + 1;
      if (row != step) CBLAS(swap)(n, a + step, lda, a + row, lda);
    }
    const Number<T> pivot = numberOf(*corner);
    if (pivot == Number<T>{} || rest == 0) continue;
    for (int row = 1; row <= rest; ++row) reinterpret_cast<Number<T>*>(corner)[row] /= pivot;
    CBLAS_OR(ger, geru)(CblasColMajor, rest, rest, minusOne.resolve(memory), corner + 1, 1,
                        corner + lda, lda, corner + lda + 1, lda);
  }
}

template <class T>
void solve(DeviceBytes& memory, cublasOperation_t op, int n, int columns, const T* a, int lda,
           const int* pivots, T* b, int ldb) {
  const Scalar<T> one{constant<T>(1)};
  const auto exchange = [&](int row) {
    if (pivots == nullptr || pivots[row] == row + 1) return;
    if (pivots[row] < 1 || pivots[row] > n) fail("pivot {} is no row of the matrix", pivots[row]);
    CBLAS(swap)(columns, b + row, ldb, b + pivots[row] - 1, ldb);
  };
  const auto divide = [&](CBLAS_UPLO half) {
    CBLAS(trsm)(CblasColMajor, CblasLeft, half, toCblas(op),
                half == CblasLower ? CblasUnit : CblasNonUnit, n, columns, one.resolve(memory), a,
                lda, b, ldb);
  };
  for (int row = 0; row < n && op == CUBLAS_OP_N; ++row) exchange(row);
  divide(op == CUBLAS_OP_N ? CblasLower : CblasUpper);
  divide(op == CUBLAS_OP_N ? CblasUpper : CblasLower);
  for (int row = n - 1; row >= 0 && op != CUBLAS_OP_N; --row) exchange(row);
}

template <class Int>
Int* pivotsOf(DeviceBytes& memory, Int* pivots, int n, int64_t batch) {
  return pivots != nullptr ? use<Int>(memory, addressOf(pivots + batch * n), n,
                                      std::is_const_v<Int> ? ByteUse::Read : ByteUse::Write)
                           : nullptr;
}

template <class T>
void getrf(Call& call, int n, T* const a[], int lda, int* pivots, int* info, int batches) {
  require(batches >= 0);
  call.enqueue([=, shape = matrixOf(n, n, lda)](DeviceBytes& memory) {
    for (int batch = 0; batch < batches; ++batch) {
      T* const matrix = inOut(pointerIn(memory, a, batch), shape).resolve(memory);
      factorise(memory, matrix, n, lda, pivotsOf(memory, pivots, n, batch));
      if (info != nullptr)
        *use<int>(memory, addressOf(info + batch), 1, ByteUse::Write) = firstZero(matrix, n, lda);
    }
  });
}

/// Unlike the others', its `info` lies on the host.
template <class T>
void getrs(Call& call, cublasOperation_t op, int n, int columns, const T* const a[], int lda,
           const int* pivots, T* const b[], int ldb, int* info, int batches) {
  require(batches >= 0 && op <= CUBLAS_OP_C);
  Call::requireScalar(info, /*isOnHost=*/true, call.name());
  *info = 0;
  call.enqueue(
      [=, factors = matrixOf(n, n, lda), sides = matrixOf(n, columns, ldb)](DeviceBytes& memory) {
        for (int batch = 0; batch < batches && columns != 0; ++batch) {
          solve(memory, op, n, columns, in(pointerIn(memory, a, batch), factors).resolve(memory),
                lda, pivotsOf(memory, pivots, n, batch),
                inOut(pointerIn(memory, b, batch), sides).resolve(memory), ldb);
        }
      });
}

template <class T>
void getri(Call& call, int n, const T* const a[], int lda, const int* pivots, T* const c[], int ldc,
           int* info, int batches) {
  require(batches >= 0);
  call.enqueue(
      [=, factors = matrixOf(n, n, lda), inverses = matrixOf(n, n, ldc)](DeviceBytes& memory) {
        for (int batch = 0; batch < batches; ++batch) {
          const T* const matrix = in(pointerIn(memory, a, batch), factors).resolve(memory);
          T* const inverse = out(pointerIn(memory, c, batch), inverses).resolve(memory);
          for (int64_t column = 0; column < n; ++column) {
            for (int row = 0; row < n; ++row)
              inverse[column * ldc + row] = constant<T>(row == column ? 1 : 0);
          }
          solve(memory, CUBLAS_OP_N, n, n, matrix, lda, pivotsOf(memory, pivots, n, batch), inverse,
                ldc);
          *use<int>(memory, addressOf(info + batch), 1, ByteUse::Write) = firstZero(matrix, n, lda);
        }
      });
}

}  // namespace

DEFINE_ALL(getrfBatched, getrf)
DEFINE_ALL(getrsBatched, getrs)
DEFINE_ALL(getriBatched, getri)

}  // namespace lockstep::libraries::blas
