#include "interfaces/runtime/code/compiler_interface.h"

#include <array>

#include "interfaces/runtime/code/registry.h"

namespace lockstep::runtime {
namespace {

struct CallConfiguration {
  dim3 grid;
  dim3 block;
  size_t sharedBytes = 0;
  cudaStream_t stream = nullptr;
};

/// Launches nest when one's argument is computed by another. It has no destructor, so that it still
/// works while the process ends.
struct CallConfigurations {
  std::array<CallConfiguration, 16> stack;
  size_t depth = 0;
};

thread_local CallConfigurations pending;

}  // namespace

extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) {
  return reinterpret_cast<void**>(&registry().add(*static_cast<FatBinaryWrapper*>(wrapper)));
}

void __cudaRegisterFatBinaryEnd(void** /*image*/) {}

void __cudaUnregisterFatBinary(void** image) { registry().remove(imageOf(image)); }

void __cudaRegisterFunction(void** image, const void* standIn, const char* /*alias*/,
                            const char* name) {
  registry().addKernel(imageOf(image), standIn, name);
}

void __cudaRegisterVar(void** image, const void* standIn, const char* /*alias*/, const char* name) {
  registry().addVariable(imageOf(image), standIn, name);
}

// Our compiler makes each of these references a variable.

__LOCKSTEP_API void __cudaRegisterTexture(void** image, const void* standIn, const char* alias,
                                          const char* name) {
  __cudaRegisterVar(image, standIn, alias, name);
}

__LOCKSTEP_API void __cudaRegisterSurface(void** image, const void* standIn, const char* alias,
                                          const char* name) {
  __cudaRegisterVar(image, standIn, alias, name);
}

__LOCKSTEP_API void __cudaLockstepWatchReference(const void* standIn, Registry::Refresh* refresh) {
  registry().watchReference(standIn, refresh);
}

void __cudaRegisterManagedVar(void** image, void** hostPointer, const char* /*alias*/,
                              const char* name) {
  registry().addManagedVariable(imageOf(image), hostPointer, name);
}

char __cudaInitModule(void** image) {
  return guarded([&] { registry().bindManagedVariables(imageOf(image)); }) == cudaSuccess ? 1 : 0;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes,
                                     cudaStream_t stream) {
  if (pending.depth == pending.stack.size()) return record(cudaErrorLaunchMaxDepthExceeded);
  pending.stack[pending.depth++] = {grid, block, sharedBytes, stream};
  return cudaSuccess;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedBytes,
                                       cudaStream_t* stream) {
  // clang's code launches whatever this returns, so without a configuration it gets an invalid one.
  const bool exists = pending.depth != 0;
  const CallConfiguration call = exists ? pending.stack[--pending.depth] : CallConfiguration{0, 0};
  *grid = call.grid;
  *block = call.block;
  *sharedBytes = call.sharedBytes;
  *stream = call.stream;
  return exists ? cudaSuccess : record(cudaErrorMissingConfiguration);
}

// The program keeps the handle for good, so it is the stand-in, which outlasts a reset.
cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* standIn) {
  *kernel = static_cast<cudaKernel_t>(const_cast<void*>(standIn));
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                               size_t sharedBytes, cudaStream_t stream) {
  return cudaLaunchKernel(static_cast<const void*>(kernel), grid, block, arguments, sharedBytes,
                          stream);
}

}  // extern "C"
}  // namespace lockstep::runtime
