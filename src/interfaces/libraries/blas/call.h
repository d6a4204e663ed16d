// One call of a cuBLAS function that takes a handle.
#pragma once

#include <cblas.h>
#include <cublas_api.h>

#include <memory>
#include <tuple>

#include "interfaces/libraries/blas/operands.h"

struct cublasContext {
  CUdevice device = 0;
  CUstream stream = nullptr;
  cublasPointerMode_t pointerMode = CUBLAS_POINTER_MODE_HOST;
  // These can only be read back.
  cublasMath_t math = CUBLAS_DEFAULT_MATH;
  cublasAtomicsMode_t atomics = CUBLAS_ATOMICS_NOT_ALLOWED;
  int processors = 0;
};

namespace lockstep::libraries::blas {

class Call {
 public:
  /// `name` is a literal. Fails unless `handle` is one.
  Call(cublasHandle_t handle, const char* name);

  cublasContext& settings() const { return *settings_; }
  const char* name() const { return name_; }
  bool scalarsAreOnHost() const { return settings_->pointerMode == CUBLAS_POINTER_MODE_HOST; }

  template <class T>
  Scalar<T> scalar(const T* pointer) const {
    requireScalar(pointer, scalarsAreOnHost(), name_);
    return scalarsAreOnHost() ? Scalar<T>{.value = *pointer}
                              : Scalar<T>{.address = addressOf(pointer)};
  }

  /// If they lie on the host, the call waits for its work.
  template <class T>
  Either<T> either(T* pointer, int count, bool isRead) {
    requireScalar(pointer, scalarsAreOnHost(), name_);
    waits_ = scalarsAreOnHost();
    return {pointer, {addressOf(pointer), vectorOf(count), isRead}, waits_};
  }

  template <class T>
  Either<T> result(T* pointer) {
    return either(pointer, 1, /*isRead=*/false);
  }

  void enqueue(std::function<void(DeviceBytes&)> work) const;

  /// Calls `routine` in the stream's order, with the arguments resolved from left to right.
  template <class Routine, class... Arguments>
  void run(Routine routine, Arguments... arguments) const {
    enqueue([=](DeviceBytes& memory) {
      std::apply(routine, std::tuple{resolve(arguments, memory)...});
    });
  }

  /// The host would crash on a scalar that lies in device memory.
  static void requireScalar(const void* pointer, bool isOnHost, const char* function);

 private:
  std::shared_ptr<cublasContext> settings_;
  const char* name_;
  bool waits_ = false;
};

/// Gives OpenBLAS as many threads as the virtual GPU has.
void prepareOpenBlas();

template <class T>
constexpr size_t kTypeIndex = (std::is_same_v<Real<T>, double> ? 1 : 0) + (kIsComplex<T> ? 2 : 0);

/// Of four functions for float, double and their complex types, that for `T`.
template <class T, class... Functions>
constexpr auto pick(Functions... functions) {
  return std::get<kTypeIndex<T>>(std::tuple{functions...});
}

inline CBLAS_TRANSPOSE toCblas(cublasOperation_t op) {
  require(op <= CUBLAS_OP_C);
  return op == CUBLAS_OP_N ? CblasNoTrans : op == CUBLAS_OP_T ? CblasTrans : CblasConjTrans;
}
inline CBLAS_UPLO toCblas(cublasFillMode_t fill) {
  require(fill <= CUBLAS_FILL_MODE_UPPER);
  return fill == CUBLAS_FILL_MODE_UPPER ? CblasUpper : CblasLower;
}
inline CBLAS_DIAG toCblas(cublasDiagType_t diagonal) {
  return diagonal == CUBLAS_DIAG_UNIT ? CblasUnit : CblasNonUnit;
}
inline CBLAS_SIDE toCblas(cublasSideMode_t side) {
  return side == CUBLAS_SIDE_LEFT ? CblasLeft : CblasRight;
}

/// A function's name, less the _v2 of its symbol.
template <size_t kSize>
struct Name {
  constexpr explicit(false) Name(const char (&symbol)[kSize]) {
    const std::string_view whole(symbol);
    std::ranges::copy(whole.substr(0, whole.rfind("_v2")), text.begin());
  }

  std::array<char, kSize> text{};
};

template <Name kName, auto kRoutine>
struct Entry;

template <Name kName, class... Parameters, void (*kRoutine)(Call&, Parameters...)>
struct Entry<kName, kRoutine> {
  static cublasStatus_t call(cublasHandle_t handle, Parameters... parameters) {
    const cublasStatus_t status = kBlas.guarded([&] {
      Call current(handle, kName.text.data());
      kRoutine(current, parameters...);
    });
    // NVIDIA's says so too, since many programs drop the status.
    if (status == CUBLAS_STATUS_INVALID_VALUE)
      note("error: {} is given an invalid argument, and does nothing", kName.text.data());
    return status;
  }
};

}  // namespace lockstep::libraries::blas

/// The CBLAS function of that name for `T`, and one that is named otherwise for complex types.
#define CBLAS(name) CBLAS_OR(name, name)
#define CBLAS_OR(real, complex) \
  pick<T>(cblas_s##real, cblas_d##real, cblas_c##complex, cblas_z##complex)

/// Defines `symbol` as a routine that takes a Call in the handle's place. As an indirect function
/// it needs no second list of parameters, and the compiler still holds it to the header's.
#define DEFINE(symbol, ...)                                                                       \
  extern "C" decltype(&(symbol)) resolve_##symbol() { return Entry<#symbol, __VA_ARGS__>::call; } \
  extern "C" [[gnu::ifunc("resolve_" #symbol)]] decltype(symbol) symbol;  // NOLINT

#define DEFINE_REAL(name, routine)      \
  DEFINE(cublasS##name, routine<float>) \
  DEFINE(cublasD##name, routine<double>)
#define DEFINE_COMPLEX(name, routine)       \
  DEFINE(cublasC##name, routine<cuComplex>) \
  DEFINE(cublasZ##name, routine<cuDoubleComplex>)
#define DEFINE_ALL(name, routine) DEFINE_PAIR(name, name, routine)
#define DEFINE_PAIR(real, complex, routine) \
  DEFINE_REAL(real, routine) DEFINE_COMPLEX(complex, routine)
