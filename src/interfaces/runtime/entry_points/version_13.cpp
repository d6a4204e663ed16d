// The entry points whose interface differs between the runtimes of CUDA 12 and 13: those of 13.
#include <fmt/core.h>

#include "interfaces/runtime/device_properties.h"
#include "interfaces/runtime/entry_points/per_thread.h"
#include "interfaces/runtime/entry_points/revised.inc"

namespace lockstep::runtime {
namespace {

/// The driver API has no call for this, but the virtual GPU's name ends with it, in brackets.
std::string architectureOf(const cudaDeviceProp& properties) {
  if (!driverLibrary().isVirtual) return fmt::format("sm_{}{}", properties.major, properties.minor);
  const std::string_view name = properties.name;
  const size_t open = name.rfind('(') + 1;
  return std::string(name.substr(open, name.size() - open - 1));
}

void describeForHip(cudaDeviceProp& properties) {
  architectureOf(properties).copy(properties.gcnArchName, sizeof properties.gcnArchName - 1);
  properties.maxSharedMemoryPerMultiProcessor = properties.sharedMemPerMultiprocessor;
  properties.clockInstructionRate = properties.clockRate;
  // Targets differ only in surfaces, and none can launch from a kernel.
  const bool hasSurfaces = std::string_view(properties.gcnArchName).starts_with("sm_");
  properties.arch = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, hasSurfaces, 1, 0};
}

}  // namespace

extern "C" {

cudaError_t cudaRuntimeGetVersion(int* version) {
  return guarded([&] { deref(version) = CUDART_VERSION; });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return guarded([&] {
    describeDevice(deref(properties), device);
    describeForHip(*properties);
  });
}

}  // extern "C"
}  // namespace lockstep::runtime

PER_THREAD(cudaMemPrefetchAsync, _ptsz)
PER_THREAD(cudaStreamGetCaptureInfo, _ptsz)
PER_THREAD(cudaStreamUpdateCaptureDependencies, _ptsz)
PER_THREAD(cudaMemcpyBatchAsync, _ptsz)
PER_THREAD(cudaMemcpy3DBatchAsync, _ptsz)
