// How the driver's code reports a failure, and how that becomes an entry point's result.
#pragma once

#include <cuda.h>

#include <utility>

#include "support/c_api.h"

namespace lockstep::driver {

using namespace c_api;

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
