// The calls that clang puts into a HIP program's host code.
#include <hip/hip_runtime_api.h>

#include <string>

#include "interfaces/runtime/code/compiler_interface.h"
#include "interfaces/runtime/code/registry.h"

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

// Host and device each reach the variable through a pointer, and neither asks before it does. The
// device's pointer has the variable's name, and the variable itself is in the image under another.
__LOCKSTEP_API void __hipRegisterManagedVar(void** image, void** hostPointer,
                                            const void* /*initialValue*/, const char* name) {
  guarded([&] {
    registry().addManagedVariable(imageOf(image), hostPointer,
                                  (std::string(name) + ".managed").c_str());
    registry().bindManagedVariables(imageOf(image));
    return cudaSuccess;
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

}  // extern "C"
}  // namespace lockstep::runtime
