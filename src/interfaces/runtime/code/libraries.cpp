// Device code that the program loads itself.
#include "interfaces/runtime/code/registry.h"

namespace lockstep::runtime {
extern "C" {

cudaError_t cudaGetKernel(cudaKernel_t* handle, const void* kernel) {
  return guarded([&] { deref(handle) = registry().kernel(kernel); });
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, cudaFuncAttribute attribute,
                                            int value, int device) {
  return forward(&Driver::cuKernelSetAttribute, static_cast<CUfunction_attribute>(attribute), value,
                 kernel, device);
}

cudaError_t cudaLibraryGetGlobal(void** pointer, size_t* bytes, cudaLibrary_t library,
                                 const char* name) {
  return forward(&Driver::cuLibraryGetGlobal, asAddress(pointer), bytes, library, name);
}

cudaError_t cudaLibraryGetManaged(void** pointer, size_t* bytes, cudaLibrary_t library,
                                  const char* name) {
  return forward(&Driver::cuLibraryGetManaged, asAddress(pointer), bytes, library, name);
}

cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* image, cudaJitOption* options,
                                void** optionValues, unsigned optionCount,
                                cudaLibraryOption* libraryOptions, void** libraryOptionValues,
                                unsigned libraryOptionCount) {
  return forward(&Driver::cuLibraryLoadData, library, image, twin<CUjit_option>(options),
                 optionValues, optionCount, twin<CUlibraryOption>(libraryOptions),
                 libraryOptionValues, libraryOptionCount);
}

cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t* library, const char* path,
                                    cudaJitOption* options, void** optionValues,
                                    unsigned optionCount, cudaLibraryOption* libraryOptions,
                                    void** libraryOptionValues, unsigned libraryOptionCount) {
  return forward(&Driver::cuLibraryLoadFromFile, library, path, twin<CUjit_option>(options),
                 optionValues, optionCount, twin<CUlibraryOption>(libraryOptions),
                 libraryOptionValues, libraryOptionCount);
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
  return forward(&Driver::cuLibraryUnload, library);
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t library, const char* name) {
  return forward(&Driver::cuLibraryGetKernel, kernel, library, name);
}

cudaError_t cudaLibraryGetKernelCount(unsigned* count, cudaLibrary_t library) {
  return forward(&Driver::cuLibraryGetKernelCount, count, library);
}

cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t* kernels, unsigned count,
                                        cudaLibrary_t library) {
  return forward(&Driver::cuLibraryEnumerateKernels, kernels, count, library);
}

}  // extern "C"
}  // namespace lockstep::runtime
