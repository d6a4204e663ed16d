// What every entry point of the runtime API is made of: the driver, a context, and the last error.
#pragma once

#include <cuda_runtime_api.h>

#include <type_traits>

#include "interfaces/runtime/driver_library.h"
#include "support/c_api.h"

namespace lockstep::runtime {

using namespace c_api;

inline void check(CUresult result) { require(result == CUDA_SUCCESS, result); }

/// Chosen on first use, for the device code that is registered by then.
const DriverLibrary& driverLibrary();

bool hasDriver();

/// The driver, for calls that need no context.
const DriverFunctions& driver();

/// The driver, after making sure that the calling thread has a context.
const DriverFunctions& current();

CUcontext primaryContext(int device);
CUcontext currentContext();

/// Makes the primary context of `device` the calling thread's.
void selectDevice(int device);
int currentDevice();

/// Fails unless there is such a device.
void requireDevice(int device);

/// Makes `error` the calling thread's last error, unless it is none, and returns it.
cudaError_t record(cudaError_t error);
cudaError_t errorOfCurrentException();

/// Says on standard error that `feature` is missing, and records cudaErrorNotSupported.
cudaError_t refuse(const char* feature);

/// Runs the body of an entry point, which returns nothing or the result of either API.
template <class Body>
cudaError_t guarded(Body body) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return cudaSuccess;
    } else {
      return record(static_cast<cudaError_t>(body()));
    }
  } catch (...) {
    return record(errorOfCurrentException());
  }
}

/// Tells a tool, if there is one.
void tellRefusal(RefusalKind kind, const ApiError& error);

/// The same for a launch, a copy or a fill. What the driver refuses, the driver tells of.
template <class Body>
cudaError_t guardedWork(RefusalKind kind, Body body) noexcept {
  return guarded([&] {
    try {
      return body();
    } catch (const ApiError& error) {
      tellRefusal(kind, error);
      throw;
    }
  });
}

/// An entry point that is one call of the driver, in the current context.
template <class... Parameters>
cudaError_t forward(CUresult (*DriverFunctions::*function)(Parameters...),
                    std::type_identity_t<Parameters>... arguments) noexcept {
  return guarded([&] { return (current().*function)(arguments...); });
}

using Driver = DriverFunctions;

inline CUdeviceptr addressOf(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }
inline CUdeviceptr* asAddress(void** pointer) { return reinterpret_cast<CUdeviceptr*>(pointer); }

/// As functions named a place before CUDA 13.
inline CUmemLocation locationOf(int device) {
  return {device == cudaCpuDeviceId ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE,
          device};
}

/// For the structures and enumerations that the two APIs lay out alike.
template <class To, class From>
To* twin(From* pointer) {
  static_assert(sizeof(To) == sizeof(From));
  return reinterpret_cast<To*>(pointer);
}

/// While one exists, stream 0 means the calling thread's own stream.
class PerThreadDefaultStream {
 public:
  PerThreadDefaultStream();
  ~PerThreadDefaultStream();
};

}  // namespace lockstep::runtime
