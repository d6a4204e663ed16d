#include "interfaces/runtime/runtime.h"

namespace lockstep::runtime {
extern "C" {

// Without a usable driver, the version is 0 and there is no error.
cudaError_t cudaDriverGetVersion(int* version) {
  return guarded([&] {
    deref(version) = 0;
    if (hasDriver()) check(driver().cuDriverGetVersion(version));
  });
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned version,
                                             unsigned long long flags,
                                             cudaDriverEntryPointQueryResult* status) {
  return guarded([&] {
    if (flags == cudaEnableDefault && &driver() == &driverLibrary().perThreadFunctions)
      flags = cudaEnablePerThreadDefaultStream;
    return driver().cuGetProcAddress(name, function, static_cast<int>(version), flags,
                                     twin<CUdriverProcAddressQueryResult>(status));
  });
}

cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult* status) {
  int version = 0;
  cudaRuntimeGetVersion(&version);
  return cudaGetDriverEntryPointByVersion(name, function, version, flags, status);
}

cudaError_t cudaGetDeviceCount(int* count) {
  return guarded([&] {
    deref(count) = 0;
    return driver().cuDeviceGetCount(count);
  });
}

cudaError_t cudaGetDevice(int* device) {
  return guarded([&] { deref(device) = currentDevice(); });
}

cudaError_t cudaSetDevice(int device) {
  return guarded([&] { selectDevice(device); });
}

cudaError_t cudaInitDevice(int device, unsigned deviceFlags, unsigned flags) {
  return guarded([&] {
    requireDevice(device);
    require(flags <= cudaInitDeviceFlagsAreValid);
    if (flags != 0)
      check(driver().cuDevicePrimaryCtxSetFlags(device, deviceFlags & ~cudaDeviceMapHost));
    primaryContext(device);
  });
}

// A thread that has chosen no device takes the first of them.
cudaError_t cudaSetValidDevices(int* devices, int count) {
  return guarded([&] {
    int existing = 0;
    check(driver().cuDeviceGetCount(&existing));
    require(count >= 0 && count <= existing);
    for (const int device : listOf(devices, count)) requireDevice(device);
    CUcontext context = nullptr;
    check(driver().cuCtxGetCurrent(&context));
    if (context == nullptr && count != 0) selectDevice(devices[0]);
  });
}

// Of the wanted properties, only the compute capability is considered.
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
  return guarded([&] {
    int count = 0;
    check(driver().cuDeviceGetCount(&count));
    deref(device) = 0;
    for (int candidate = count - 1; candidate >= 0; --candidate) {
      int major = 0;
      check(driver().cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                                          candidate));
      if (major >= deref(wanted).major) *device = candidate;
    }
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return guarded([&] {
    return driver().cuDeviceGetAttribute(value, static_cast<CUdevice_attribute>(attribute), device);
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int size, int device) {
  return guarded([&] { return driver().cuDeviceGetPCIBusId(text, size, device); });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return guarded([&] {
    check(current().cuCtxGetFlags(flags));
    *flags |= cudaDeviceMapHost;
  });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return guarded([&] {
    return driver().cuDevicePrimaryCtxSetFlags(currentDevice(), flags & ~cudaDeviceMapHost);
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return forward(&Driver::cuCtxGetLimit, value, static_cast<CUlimit>(limit));
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return forward(&Driver::cuCtxSetLimit, static_cast<CUlimit>(limit), value);
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return forward(&Driver::cuCtxGetCacheConfig, twin<CUfunc_cache>(preference));
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return forward(&Driver::cuCtxSetCacheConfig, static_cast<CUfunc_cache>(preference));
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* config) {
  return forward(&Driver::cuCtxGetSharedMemConfig, twin<CUsharedconfig>(config));
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config) {
  return forward(&Driver::cuCtxSetSharedMemConfig, static_cast<CUsharedconfig>(config));
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return forward(&Driver::cuCtxGetStreamPriorityRange, least, greatest);
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return guarded([&] { return driver().cuDeviceCanAccessPeer(can, device, peer); });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return guarded([&] {
    require(peer != currentDevice(), cudaErrorInvalidDevice);
    return current().cuCtxEnablePeerAccess(primaryContext(peer), flags);
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return guarded([&] { return current().cuCtxDisablePeerAccess(primaryContext(peer)); });
}

cudaError_t cudaDeviceSynchronize() { return forward(&Driver::cuCtxSynchronize); }
cudaError_t cudaProfilerStart() { return forward(&Driver::cuProfilerStart); }
cudaError_t cudaProfilerStop() { return forward(&Driver::cuProfilerStop); }

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }

cudaError_t cudaThreadGetLimit(size_t* value, cudaLimit limit) {
  return cudaDeviceGetLimit(value, limit);
}

cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value) {
  return cudaDeviceSetLimit(limit, value);
}

cudaError_t cudaThreadGetCacheConfig(cudaFuncCache* preference) {
  return cudaDeviceGetCacheConfig(preference);
}

cudaError_t cudaThreadSetCacheConfig(cudaFuncCache preference) {
  return cudaDeviceSetCacheConfig(preference);
}

cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* text) {
  return forward(&Driver::cuDeviceGetByPCIBusId, device, text);
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int from, int to) {
  return forward(&Driver::cuDeviceGetP2PAttribute, value,
                 static_cast<CUdevice_P2PAttribute>(attribute), from, to);
}

cudaError_t cudaCtxResetPersistingL2Cache() {
  return forward(&Driver::cuCtxResetPersistingL2Cache);
}

}  // extern "C"
}  // namespace lockstep::runtime
