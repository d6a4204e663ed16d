// The entry points whose interface differs between the runtimes of CUDA 12 and 13: those of 13.
#include "interfaces/runtime/device_properties.h"
#include "interfaces/runtime/entry_points/per_thread.h"
#include "interfaces/runtime/entry_points/revised.inc"

namespace lockstep::runtime {
extern "C" {

cudaError_t cudaRuntimeGetVersion(int* version) {
  return guarded([&] { deref(version) = CUDART_VERSION; });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return guarded([&] { describeDevice(deref(properties), device); });
}

}  // extern "C"
}  // namespace lockstep::runtime

PER_THREAD(cudaMemPrefetchAsync, _ptsz)
PER_THREAD(cudaStreamGetCaptureInfo, _ptsz)
PER_THREAD(cudaStreamUpdateCaptureDependencies, _ptsz)
PER_THREAD(cudaMemcpyBatchAsync, _ptsz)
PER_THREAD(cudaMemcpy3DBatchAsync, _ptsz)
