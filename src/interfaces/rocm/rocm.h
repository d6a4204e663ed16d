// The driver API over ROCm's runtime, so that whatever runs on our other drivers runs on AMD's
// cards.
#pragma once

#include <cuda.h>
#include <hip/hip_runtime_api.h>

#include "support/c_api.h"

namespace lockstep::rocm {

using namespace c_api;

/// Says that the feature is missing, and fails.
[[noreturn]] void refuse(const char* feature);

/// A function of ROCm's runtime. Refuses if that lacks it.
void* find(const char* name);

/// The two APIs number their errors alike.
inline void check(hipError_t error) { require(error == hipSuccess, error); }

template <auto kName, class... Arguments>
void call(Arguments... arguments) {
  static const auto function = reinterpret_cast<hipError_t (*)(Arguments...)>(find(kName()));
  check(function(arguments...));
}

template <class Body>
CUresult guarded(Body body) noexcept try {
  body();
  return CUDA_SUCCESS;
} catch (const ApiError& error) {
  return static_cast<CUresult>(error.code);
} catch (const std::exception&) {
  return CUDA_ERROR_UNKNOWN;
}

/// The word of the host's that a kernel sets when an assertion fails.
unsigned* assertionFlag();

/// Fails from the first failed assertion until the device is reset.
void requireNoFailedAssertion();

}  // namespace lockstep::rocm

#define LOCKSTEP_NAME_OF(name) #name
/// Calls ROCm's function, and fails as that does. Each argument must have its parameter's size.
#define ROCM(name, ...) lockstep::rocm::call<[] { return LOCKSTEP_NAME_OF(name); }>(__VA_ARGS__)
