// HIP's calls for device code that the program loads itself.
#include <hip/hip_runtime_api.h>

#include <vector>

#include "interfaces/runtime/runtime.h"

namespace lockstep::runtime {
extern "C" {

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

hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute attribute,
                               hipFunction_t function) {
  return forward(&Driver::cuFuncGetAttribute, value, static_cast<CUfunction_attribute>(attribute),
                 function);
}

hipError_t hipModuleLoadDataEx(hipModule_t* module, const void* image, unsigned count,
                               hipJitOption* options, void** values) {
  return forward(&Driver::cuModuleLoadDataEx, module, image, count, twin<CUjit_option>(options),
                 values);
}

hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned gridX, unsigned gridY,
                                            unsigned gridZ, unsigned blockX, unsigned blockY,
                                            unsigned blockZ, unsigned sharedBytes,
                                            hipStream_t stream, void** arguments) {
  return forward(&Driver::cuLaunchCooperativeKernel, function, gridX, gridY, gridZ, blockX, blockY,
                 blockZ, sharedBytes, stream, arguments);
}

}  // extern "C"
}  // namespace lockstep::runtime
