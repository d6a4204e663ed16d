// The calls that nvcc and clang put into a program's host code.
#pragma once

#include <cuda_runtime_api.h>

extern "C" {

__LOCKSTEP_API void** __cudaRegisterFatBinary(void* wrapper);
__LOCKSTEP_API void __cudaRegisterFatBinaryEnd(void** image);
__LOCKSTEP_API void __cudaUnregisterFatBinary(void** image);

// Compilers pass further arguments to these three, which repeat what the device code says.
__LOCKSTEP_API void __cudaRegisterFunction(void** image, const void* standIn, const char* alias,
                                           const char* name);
__LOCKSTEP_API void __cudaRegisterVar(void** image, const void* standIn, const char* alias,
                                      const char* name);
__LOCKSTEP_API void __cudaRegisterManagedVar(void** image, void** hostPointer, const char* alias,
                                             const char* name);

/// Called before the host first uses one of the image's managed variables.
__LOCKSTEP_API char __cudaInitModule(void** image);

__LOCKSTEP_API unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes,
                                                    cudaStream_t stream);
__LOCKSTEP_API cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedBytes,
                                                      cudaStream_t* stream);
__LOCKSTEP_API cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* standIn);
__LOCKSTEP_API cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block,
                                              void** arguments, size_t sharedBytes,
                                              cudaStream_t stream);

}  // extern "C"
