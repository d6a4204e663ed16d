// Plays ROCm's runtime with a gfx1100, by passing its calls to the virtual GPU's driver.
#include <cuda.h>
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <string.h>

#define PASS(call) return (hipError_t)(call)

hipError_t hipInit(unsigned flags) {
  CUcontext context;
  if (getenv("NO_GPU") || cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0)) return hipErrorNoDevice;
  PASS(cuCtxSetCurrent(context));
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  strcpy(properties->name, "Stand-in");
  strcpy(properties->gcnArchName, "gfx1100:xnack-");
  return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  return *value = attribute == hipDeviceAttributeWarpSize ? 32 : 1024, hipSuccess;
}

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  const unsigned char kMachineOfGfx1100 = 0x41;
  if (((const unsigned char*)image)[48] != kMachineOfGfx1100) return hipErrorNoBinaryForGpu;
  PASS(cuModuleLoadData((CUmodule*)module, image));
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes, hipStream_t stream, void** arguments, void** extra) {
  printf("the card runs <<<%u, %u>>>\n", gridX, blockX);
  fflush(stdout);
  PASS(cuLaunchKernel((CUfunction)function, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes, (CUstream)stream, arguments, extra));
}

hipError_t hipGetDevice(int* device) { return *device = 0, hipSuccess; }
hipError_t hipHostMalloc(void** pointer, size_t bytes, unsigned flags) { PASS(cuMemAllocHost(pointer, bytes)); }
hipError_t hipMemcpy(void* to, const void* from, size_t bytes, hipMemcpyKind kind) { PASS(cuMemcpy((CUdeviceptr)to, (CUdeviceptr)from, bytes)); }
const char* hipGetErrorName(hipError_t error) { return "an error"; }
const char* hipGetErrorString(hipError_t error) { return "of the stand-in"; }

#define QUOTED(name) #name
#define SAME(hip, cu) __asm__(".globl " #hip "; .type " #hip ", @function; " #hip ": jmp " QUOTED(cu) "@PLT");
SAME(hipGetDeviceCount, cuDeviceGetCount)
SAME(hipDeviceGet, cuDeviceGet)
SAME(hipDeviceGetUuid, cuDeviceGetUuid)
SAME(hipDeviceTotalMem, cuDeviceTotalMem)
SAME(hipDevicePrimaryCtxRetain, cuDevicePrimaryCtxRetain)
SAME(hipDevicePrimaryCtxRelease, cuDevicePrimaryCtxRelease)
SAME(hipCtxGetCurrent, cuCtxGetCurrent)
SAME(hipCtxSetCurrent, cuCtxSetCurrent)
SAME(hipCtxPushCurrent, cuCtxPushCurrent)
SAME(hipCtxPopCurrent, cuCtxPopCurrent)
SAME(hipDeviceSynchronize, cuCtxSynchronize)
SAME(hipMalloc, cuMemAlloc)
SAME(hipFree, cuMemFree)
SAME(hipMemcpyHtoD, cuMemcpyHtoD)
SAME(hipMemcpyDtoH, cuMemcpyDtoH)
SAME(hipMemsetD8, cuMemsetD8)
SAME(hipModuleUnload, cuModuleUnload)
SAME(hipModuleGetFunction, cuModuleGetFunction)
SAME(hipModuleGetGlobal, cuModuleGetGlobal)
SAME(hipFuncGetAttribute, cuFuncGetAttribute)
