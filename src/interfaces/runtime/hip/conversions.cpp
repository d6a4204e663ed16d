#include "interfaces/runtime/hip/conversions.h"

#include <algorithm>
#include <cstring>

namespace lockstep::runtime {
namespace {

template <class To, class From>
void copyFuncAttributes(To& to, const From& from) {
  to.binaryVersion = from.binaryVersion;
  to.cacheModeCA = from.cacheModeCA;
  to.constSizeBytes = from.constSizeBytes;
  to.localSizeBytes = from.localSizeBytes;
  to.maxDynamicSharedSizeBytes = from.maxDynamicSharedSizeBytes;
  to.maxThreadsPerBlock = from.maxThreadsPerBlock;
  to.numRegs = from.numRegs;
  to.preferredShmemCarveout = from.preferredShmemCarveout;
  to.ptxVersion = from.ptxVersion;
  to.sharedSizeBytes = from.sharedSizeBytes;
}

template <class To, class From>
void copyKernelNodeParams(To& to, const From& from) {
  to.func = from.func;
  to.gridDim = from.gridDim;
  to.blockDim = from.blockDim;
  to.sharedMemBytes = from.sharedMemBytes;
  to.kernelParams = from.kernelParams;
  to.extra = from.extra;
}

template <class To, class From>
void copyMemsetParams(To& to, const From& from) {
  to.dst = from.dst;
  to.pitch = from.pitch;
  to.value = from.value;
  to.elementSize = from.elementSize;
  to.width = from.width;
  to.height = from.height;
}

template <class To, class From>
void copyGraphInstantiateParams(To& to, const From& from) {
  to.flags = from.flags;
  to.uploadStream = from.uploadStream;
  to.errNode_out = from.errNode_out;
  to.result_out = from.result_out;
}

/// For those of which HIP's is the start of CUDA's.
template <class To, class From>
void copyStart(To& to, const From& from) {
  std::memcpy(static_cast<void*>(&to), &from, std::min(sizeof to, sizeof from));
}

template <class To, class From>
void copyGraphNodeParams(To& to, const From& from) {
  copyStart(to, from);
  if (from.type != cudaGraphNodeTypeKernel && from.type != cudaGraphNodeTypeMemset) return;
  std::ranges::fill(to.reserved1, 0);
  from.type == cudaGraphNodeTypeKernel ? copyKernelNodeParams(to.kernel, from.kernel)
                                       : copyMemsetParams(to.memset, from.memset);
}

}  // namespace

#define TWINS(Name, copy)                                                \
  void assign(cuda##Name& to, const hip##Name& from) { copy(to, from); } \
  void assign(hip##Name& to, const cuda##Name& from) { copy(to, from); }
TWINS(FuncAttributes, copyFuncAttributes)
TWINS(KernelNodeParams, copyKernelNodeParams)
TWINS(MemsetParams, copyMemsetParams)
TWINS(GraphNodeParams, copyGraphNodeParams)
TWINS(GraphInstantiateParams, copyGraphInstantiateParams)
TWINS(ResourceDesc, copyStart)
TWINS(TextureDesc, copyStart)

}  // namespace lockstep::runtime
