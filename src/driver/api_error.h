// How the driver's code reports a failure, and how that becomes an entry point's result.
#pragma once

#include <cuda.h>

#include <type_traits>
#include <utility>

namespace lockstep::driver {

struct ApiError {
  CUresult code;
};

inline void require(bool condition, CUresult otherwise = CUDA_ERROR_INVALID_VALUE) {
  if (!condition) throw ApiError{otherwise};
}

/// What a pointer parameter points at. It must not be null.
template <class Value>
Value& deref(Value* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

/// For results that the caller may decline with a null pointer.
template <class Value>
void storeIfWanted(Value* pointer, std::type_identity_t<Value> value) {
  if (pointer != nullptr) *pointer = value;
}

/// Says on standard error that `feature` is missing, and fails with CUDA_ERROR_NOT_SUPPORTED.
[[noreturn]] void refuse(const char* feature);

CUresult resultOfCurrentException();

/// Runs the body of an entry point, which returns nothing or a result.
template <class Body>
CUresult guarded(Body body) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return CUDA_SUCCESS;
    } else {
      return body();
    }
  } catch (...) {
    return resultOfCurrentException();
  }
}

}  // namespace lockstep::driver
