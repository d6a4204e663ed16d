// The routines on vectors.
#include <cmath>
#include <vector>

#include "interfaces/libraries/blas/call.h"
#include "interfaces/libraries/common/numbers.h"

namespace lockstep::libraries::blas {
namespace {

/// Routines on one vector do nothing unless its step is positive.
Shape loneVector(int n, int step) { return vectorOf(step > 0 ? n : 0, step); }

template <class T, class R, class Function>
void reduce(Call& call, Function function, int n, const T* x, int incx, R* result) {
  call.run([=](const T* values, R* to) { *to = values != nullptr ? function(n, values, incx) : 0; },
           in(x, loneVector(n, incx)), call.result(result));
}

/// cuBLAS counts from 1.
template <class T, class Function>
void findIndex(Call& call, Function function, int n, const T* x, int incx, int* result) {
  reduce(
      call, [=](auto... all) { return static_cast<int>(function(all...)) + 1; }, n, x, incx,
      result);
}

template <class T>
void amax(Call& call, int n, const T* x, int incx, int* result) {
  findIndex(call, pick<T>(cblas_isamax, cblas_idamax, cblas_icamax, cblas_izamax), n, x, incx,
            result);
}

template <class T>
void amin(Call& call, int n, const T* x, int incx, int* result) {
  findIndex(call, pick<T>(cblas_isamin, cblas_idamin, cblas_icamin, cblas_izamin), n, x, incx,
            result);
}

template <class T>
void asum(Call& call, int n, const T* x, int incx, Real<T>* result) {
  reduce(call, pick<T>(cblas_sasum, cblas_dasum, cblas_scasum, cblas_dzasum), n, x, incx, result);
}

template <class T>
void nrm2(Call& call, int n, const T* x, int incx, Real<T>* result) {
  reduce(call, pick<T>(cblas_snrm2, cblas_dnrm2, cblas_scnrm2, cblas_dznrm2), n, x, incx, result);
}

template <class T>
void axpy(Call& call, int n, const T* alpha, const T* x, int incx, T* y, int incy) {
  call.run(CBLAS(axpy), n, call.scalar(alpha), in(x, vectorOf(n, incx)), incx,
           inOut(y, vectorOf(n, incy)), incy);
}

template <class T>
void copy(Call& call, int n, const T* x, int incx, T* y, int incy) {
  call.run(CBLAS(copy), n, in(x, vectorOf(n, incx)), incx, out(y, vectorOf(n, incy)), incy);
}

template <class T>
void swap(Call& call, int n, T* x, int incx, T* y, int incy) {
  call.run(CBLAS(swap), n, inOut(x, vectorOf(n, incx)), incx, inOut(y, vectorOf(n, incy)), incy);
}

/// OpenBLAS would turn a NaN into zero if the factor is zero, and a GPU multiplies.
template <class T, class Factor = T>
void scal(Call& call, int n, const Factor* alpha, T* x, int incx) {
  call.enqueue(
      [factor = call.scalar(alpha), vector = inOut(x, loneVector(n, incx))](DeviceBytes& memory) {
        const Number<Factor> by = factor.get(memory);
        auto* values = reinterpret_cast<Number<T>*>(vector.resolve(memory));
        for (int64_t index = 0; index < vector.shape.columns; ++index)
          values[index * vector.shape.leading] *= by;
      });
}

template <class T>
void scalByReal(Call& call, int n, const Real<T>* alpha, T* x, int incx) {
  scal<T, Real<T>>(call, n, alpha, x, incx);
}

template <class T, bool kConjugates = false>
void dot(Call& call, int n, const T* x, int incx, const T* y, int incy, T* result) {
  const auto multiply = [=](const T* left, const T* right, T* to) {
    if constexpr (kIsComplex<T>) {
      (kConjugates ? CBLAS_OR(dot, dotc_sub) : CBLAS_OR(dot, dotu_sub))(n, left, incx, right, incy,
                                                                        to);
    } else {
      *to = CBLAS_OR(dot, dotu_sub)(n, left, incx, right, incy);
    }
  };
  call.run(multiply, in(x, vectorOf(n, incx)), in(y, vectorOf(n, incy)), call.result(result));
}

template <class T>
constexpr auto kDotc = dot<T, true>;

template <class T>
void rot(Call& call, int n, T* x, int incx, T* y, int incy, const Real<T>* c, const Real<T>* s) {
  call.run(pick<T>(cblas_srot, cblas_drot, cblas_csrot, cblas_zdrot), n,
           inOut(x, vectorOf(n, incx)), incx, inOut(y, vectorOf(n, incy)), incy, call.scalar(c),
           call.scalar(s));
}

template <class T>
void rotg(Call& call, T* a, T* b, T* c, T* s) {
  call.run(pick<T>(cblas_srotg, cblas_drotg), call.either(a, 1, /*isRead=*/true),
           call.either(b, 1, /*isRead=*/true), call.result(c), call.result(s));
}

template <class T>
void rotm(Call& call, int n, T* x, int incx, T* y, int incy, const T* parameters) {
  call.run(pick<T>(cblas_srotm, cblas_drotm), n, inOut(x, vectorOf(n, incx)), incx,
           inOut(y, vectorOf(n, incy)), incy, call.either(parameters, 5, /*isRead=*/true));
}

template <class T>
void rotmg(Call& call, T* d1, T* d2, T* x1, const T* y1, T* parameters) {
  call.run(pick<T>(cblas_srotmg, cblas_drotmg), call.either(d1, 1, /*isRead=*/true),
           call.either(d2, 1, /*isRead=*/true), call.either(x1, 1, /*isRead=*/true),
           call.scalar(y1), call.either(parameters, 5, /*isRead=*/false));
}

/// A vector of any real type, for the Ex forms.
struct Typed {
  Typed(const Call& call, const void* pointer, cudaDataType type, int n = 1, int step = 1)
      : address(addressOf(pointer)), type(type), shape(vectorOf(n, step)), step(step) {
    if (bytesOf(type) == 0 || isComplex(type))
      kBlas.refuse(fmt::format("{} on data of type {}", call.name(), static_cast<int>(type)));
  }

  std::vector<double> load(DeviceBytes& memory) const {
    std::vector<double> values(shape.columns);
    widen<double>(type, first(memory, ByteUse::Read), step, values);
    return values;
  }

  void store(DeviceBytes& memory, std::span<const double> values) const {
    narrow(values, type, first(memory, ByteUse::Write), step);
  }

  /// With a negative step, that is the last in memory.
  std::byte* first(DeviceBytes& memory, ByteUse how) const {
    std::byte* const start = locate(memory, address, shape, bytesOf(type), how);
    return start != nullptr && step < 0
               ? start + (shape.columns - 1) * shape.leading * bytesOf(type)
               : start;
  }

  uint64_t address;
  cudaDataType type;
  Shape shape;
  int step;
};

std::function<double(DeviceBytes&)> factorOf(const Call& call, const void* alpha,
                                             cudaDataType type) {
  const Typed typed(call, alpha, type);
  Call::requireScalar(alpha, call.scalarsAreOnHost(), call.name());
  if (!call.scalarsAreOnHost())
    return [typed](DeviceBytes& memory) { return typed.load(memory).front(); };
  double value = 0;
  widen(type, static_cast<const std::byte*>(alpha), 1, std::span(&value, 1));
  return [value](DeviceBytes&) { return value; };
}

template <class Compute>
void giveResult(Call& call, void* result, cudaDataType type, Compute compute) {
  const Typed typed(call, result, type);
  call.enqueue([=, to = call.either(static_cast<std::byte*>(result), bytesOf(typed.type),
                                    /*isRead=*/false)](DeviceBytes& memory) {
    const double value = compute(memory);
    narrow(std::span(&value, 1), type, to.resolve(memory), 1);
  });
}

void axpyEx(Call& call, int n, const void* alpha, cudaDataType typeAlpha, const void* x,
            cudaDataType typeX, int incx, void* y, cudaDataType typeY, int incy,
            cudaDataType /*compute*/) {
  call.enqueue([factor = factorOf(call, alpha, typeAlpha), from = Typed(call, x, typeX, n, incx),
                to = Typed(call, y, typeY, n, incy)](DeviceBytes& memory) {
    std::vector<double> sums = to.load(memory);
    cblas_daxpy(static_cast<int>(sums.size()), factor(memory), from.load(memory).data(), 1,
                sums.data(), 1);
    to.store(memory, sums);
  });
}

void scalEx(Call& call, int n, const void* alpha, cudaDataType typeAlpha, void* x,
            cudaDataType typeX, int incx, cudaDataType /*compute*/) {
  call.enqueue([factor = factorOf(call, alpha, typeAlpha),
                vector = Typed(call, x, typeX, incx > 0 ? n : 0, incx)](DeviceBytes& memory) {
    std::vector<double> values = vector.load(memory);
    for (const double by = factor(memory); double& value : values) value *= by;
    vector.store(memory, values);
  });
}

void dotEx(Call& call, int n, const void* x, cudaDataType typeX, int incx, const void* y,
           cudaDataType typeY, int incy, void* result, cudaDataType typeResult,
           cudaDataType /*compute*/) {
  giveResult(call, result, typeResult,
             [n, left = Typed(call, x, typeX, n, incx),
              right = Typed(call, y, typeY, n, incy)](DeviceBytes& memory) {
               return cblas_ddot(n, left.load(memory).data(), 1, right.load(memory).data(), 1);
             });
}

void nrm2Ex(Call& call, int n, const void* x, cudaDataType typeX, int incx, void* result,
            cudaDataType typeResult, cudaDataType /*compute*/) {
  giveResult(call, result, typeResult,
             [vector = Typed(call, x, typeX, incx > 0 ? n : 0, incx)](DeviceBytes& memory) {
               return cblas_dnrm2(static_cast<int>(vector.shape.columns),
                                  vector.load(memory).data(), 1);
             });
}

}  // namespace

#define DEFINE_REDUCTIONS(letter, norm, T)  \
  DEFINE(cublasI##letter##amax_v2, amax<T>) \
  DEFINE(cublasI##letter##amin_v2, amin<T>) \
  DEFINE(cublas##norm##asum_v2, asum<T>)    \
  DEFINE(cublas##norm##nrm2_v2, nrm2<T>)
DEFINE_REDUCTIONS(s, S, float)
DEFINE_REDUCTIONS(d, D, double)
DEFINE_REDUCTIONS(c, Sc, cuComplex)
DEFINE_REDUCTIONS(z, Dz, cuDoubleComplex)
DEFINE_ALL(axpy_v2, axpy)
DEFINE_ALL(copy_v2, copy)
DEFINE_ALL(swap_v2, swap)
DEFINE_ALL(scal_v2, scal)
DEFINE(cublasCsscal_v2, scalByReal<cuComplex>)
DEFINE(cublasZdscal_v2, scalByReal<cuDoubleComplex>)
DEFINE_PAIR(dot_v2, dotu_v2, dot)
DEFINE_COMPLEX(dotc_v2, kDotc)
DEFINE_REAL(rot_v2, rot)
DEFINE(cublasCsrot_v2, rot<cuComplex>)
DEFINE(cublasZdrot_v2, rot<cuDoubleComplex>)
DEFINE_REAL(rotg_v2, rotg)
DEFINE_REAL(rotm_v2, rotm)
DEFINE_REAL(rotmg_v2, rotmg)
DEFINE(cublasAxpyEx, axpyEx)
DEFINE(cublasScalEx, scalEx)
DEFINE(cublasDotEx, dotEx)
DEFINE(cublasNrm2Ex, nrm2Ex)

}  // namespace lockstep::libraries::blas
