// What HIP has beyond other names for the CUDA runtime's functions.
#include <hip/hip_runtime_api.h>

#include <cstring>

#include "runtime/compiler_interface.h"
#include "runtime/registry.h"

namespace lockstep::runtime {
extern "C" {

__LOCKSTEP_API void** __hipRegisterFatBinary(void* wrapper) {
  return __cudaRegisterFatBinary(wrapper);
}

__LOCKSTEP_API void __hipUnregisterFatBinary(void** image) { __cudaUnregisterFatBinary(image); }

__LOCKSTEP_API void __hipRegisterFunction(void** image, const void* standIn, const char* alias,
                                          const char* name) {
  __cudaRegisterFunction(image, standIn, alias, name);
}

__LOCKSTEP_API void __hipRegisterVar(void** image, const void* standIn, const char* alias,
                                     const char* name) {
  __cudaRegisterVar(image, standIn, alias, name);
}

// Host and device each reach the variable through a pointer, and neither asks before it does.
__LOCKSTEP_API void __hipRegisterManagedVar(void** image, void** hostPointer,
                                            const void* initialValue, const char* name,
                                            size_t bytes) {
  guarded([&] {
    check(current().cuMemAllocManaged(asAddress(hostPointer), bytes, CU_MEM_ATTACH_GLOBAL));
    std::memcpy(*hostPointer, initialValue, bytes);
    __cudaRegisterVar(image, hostPointer, name, name);
    const CUdeviceptr devicePointer = registry().variable(hostPointer).address;
    registry().addAllocatedVariable(hostPointer, {addressOf(*hostPointer), bytes});
    return current().cuMemcpyHtoD(devicePointer, hostPointer, sizeof *hostPointer);
  });
}

hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes,
                                      hipStream_t stream) {
  return static_cast<hipError_t>(__cudaPushCallConfiguration(grid, block, sharedBytes, stream));
}

__LOCKSTEP_API hipError_t __hipPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedBytes,
                                                    hipStream_t* stream) {
  return __cudaPopCallConfiguration(grid, block, sharedBytes, stream);
}

hipError_t hipLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                           size_t sharedBytes, hipStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, sharedBytes, stream);
}

hipError_t hipInit(unsigned flags) { return forward(&Driver::cuInit, flags); }

hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) {
  return forward(&Driver::cuDeviceGet, device, ordinal);
}

hipError_t hipDeviceGetName(char* name, int size, hipDevice_t device) {
  return forward(&Driver::cuDeviceGetName, name, size, device);
}

hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t device) {
  return forward(&Driver::cuDeviceTotalMem, bytes, device);
}

hipError_t hipMemsetD32(hipDeviceptr_t to, int value, size_t count) {
  return forward(&Driver::cuMemsetD32, addressOf(to), value, count);
}

hipError_t hipDeviceComputeCapability(int* major, int* minor, hipDevice_t device) {
  return forward(&Driver::cuDeviceComputeCapability, major, minor, device);
}

hipError_t hipDeviceGetUuid(hipUUID* uuid, hipDevice_t device) {
  return forward(&Driver::cuDeviceGetUuid, uuid, device);
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t* base, size_t* bytes, hipDeviceptr_t address) {
  return forward(&Driver::cuMemGetAddressRange, asAddress(base), bytes, addressOf(address));
}

hipError_t hipMemsetD16(hipDeviceptr_t to, unsigned short value, size_t count) {
  return forward(&Driver::cuMemsetD16, addressOf(to), value, count);
}

hipError_t hipMemsetD16Async(hipDeviceptr_t to, unsigned short value, size_t count,
                             hipStream_t stream) {
  return forward(&Driver::cuMemsetD16Async, addressOf(to), value, count, stream);
}

hipError_t hipMemsetD32Async(hipDeviceptr_t to, int value, size_t count, hipStream_t stream) {
  return forward(&Driver::cuMemsetD32Async, addressOf(to), value, count, stream);
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t function,
                                                              int threads, size_t sharedBytes) {
  return forward(&Driver::cuOccupancyMaxActiveBlocksPerMultiprocessor, blocks, function, threads,
                 sharedBytes);
}

hipError_t hipModuleOccupancyMaxPotentialBlockSize(int* gridSize, int* blockSize,
                                                   hipFunction_t function, size_t sharedBytes,
                                                   int blockSizeLimit) {
  return forward(&Driver::cuOccupancyMaxPotentialBlockSize, gridSize, blockSize, function, nullptr,
                 sharedBytes, blockSizeLimit);
}

hipError_t hipMemcpyWithStream(void* to, const void* from, size_t bytes, hipMemcpyKind kind,
                               hipStream_t stream) {
  const hipError_t error = cudaMemcpyAsync(to, from, bytes, kind, stream);
  return error != hipSuccess ? error : cudaStreamSynchronize(stream);
}

hipError_t hipModuleLoad(hipModule_t* module, const char* path) {
  return forward(&Driver::cuModuleLoad, module, path);
}

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  return forward(&Driver::cuModuleLoadData, module, image);
}

hipError_t hipModuleUnload(hipModule_t module) { return forward(&Driver::cuModuleUnload, module); }

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  return forward(&Driver::cuModuleGetFunction, function, module, name);
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t* address, size_t* bytes, hipModule_t module,
                              const char* name) {
  return forward(&Driver::cuModuleGetGlobal, asAddress(address), bytes, module, name);
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned gridX, unsigned gridY,
                                 unsigned gridZ, unsigned blockX, unsigned blockY, unsigned blockZ,
                                 unsigned sharedBytes, hipStream_t stream, void** arguments,
                                 void** extra) {
  return guarded([&] {
    // The two APIs have the same keys, but end the list differently.
    std::vector<void*> list;
    for (void** key = extra; key != nullptr && *key != HIP_LAUNCH_PARAM_END && *key != nullptr;
         key += 2) {
      list.insert(list.end(), key, key + 2);
    }
    list.push_back(CU_LAUNCH_PARAM_END);
    return current().cuLaunchKernel(function, gridX, gridY, gridZ, blockX, blockY, blockZ,
                                    sharedBytes, stream, arguments,
                                    extra != nullptr ? list.data() : nullptr);
  });
}

}  // extern "C"
}  // namespace lockstep::runtime
