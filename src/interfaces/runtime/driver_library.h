// Chooses between NVIDIA's driver, ROCm and the virtual GPU, and opens that libcuda.
#pragma once

#include <cuda.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "support/refusal.h"
#include "virtual_gpu/settings/settings.h"

// The form that every driver has; cuda.h declares a later one.
extern "C" CUresult cuCtxCreate_v2(CUcontext* context, unsigned flags, CUdevice device);

namespace lockstep::runtime {

/// The driver API. A function that the library lacks returns CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER.
struct DriverFunctions {
#define LOCKSTEP_DRIVER_FUNCTION(name) decltype(&::name) name = nullptr;
#include "interfaces/runtime/driver_functions.inc"
#undef LOCKSTEP_DRIVER_FUNCTION
};

/// A libcuda that stays loaded until the process ends. NVIDIA's has been initialised and has a
/// device; the virtual GPU still awaits cuInit.
struct DriverLibrary {
  DriverFunctions functions;
  /// The same, but stream 0 is the calling thread's own stream.
  DriverFunctions perThreadFunctions;
  void* handle = nullptr;  ///< For dlsym.
  std::string path;
  bool isRocm = false;
  bool isVirtual = false;
  // Null unless it is.
  TellRefusal* tellRefusal = nullptr;
  TellErrorRead* tellErrorRead = nullptr;
  /// Why DeviceChoice::Auto passed over the real GPU.
  std::string whyNotGpu;

  /// As in "the virtual GPU".
  std::string title() const;

  /// As in "CUDA_ERROR_INVALID_VALUE (invalid argument)".
  std::string describe(CUresult result) const;

  /// Fails, saying that `action` did, unless `result` is CUDA_SUCCESS.
  void check(CUresult result, std::string_view action) const;
};

bool isAmdCodeObject(const void* image);

/// The driver API has no call for this, but our own drivers end a device's name with it, in
/// brackets.
std::string targetInName(std::string_view name);

/// `images` are what the program will load, as cuModuleLoadData takes them. Auto uses the real GPU
/// if it accepts them all; Gpu fails, with the reason, where Auto would fall back.
DriverLibrary openDriver(device::DeviceChoice choice, std::span<const void* const> images = {},
                         bool prefersAmd = false);

struct GpuDescription {
  std::string name;
  int major = 0;  ///< Compute capability.
  int minor = 0;
  int driverVersion = 0;       ///< 13000 for CUDA 13.0.
  std::string amdTarget = {};  ///< Empty for an NVIDIA GPU.
};

/// Device 0 of NVIDIA's driver, or else of ROCm. If there is none, `whyNot` receives the reason.
std::optional<GpuDescription> findRealGpu(std::string* whyNot = nullptr);
std::optional<GpuDescription> findAmdGpu();

}  // namespace lockstep::runtime
