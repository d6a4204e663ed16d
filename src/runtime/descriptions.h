// The runtime API's descriptions of work, in the driver's terms.
#pragma once

#include "runtime/runtime.h"

namespace lockstep::runtime {

CUDA_MEMCPY3D describeCopy(const cudaMemcpy3DParms& copy);

CUDA_MEMCPY3D describeCopy(void* to, size_t toPitch, const void* from, size_t fromPitch,
                           size_t width, size_t height, cudaMemcpyKind kind);

CUDA_KERNEL_NODE_PARAMS describeLaunch(const cudaKernelNodeParams& launch);

}  // namespace lockstep::runtime
