// The versions of entry points that cuda.h does not declare: mostly those that programs built for
// CUDA 11 and 12 use. After this header, a plain name means the first version of its function.
#pragma once

#include <cuda.h>

#undef cuCtxCreate
#undef cuGetProcAddress
#undef cuGraphAddDependencies
#undef cuGraphAddKernelNode
#undef cuGraphExecKernelNodeSetParams
#undef cuGraphExecUpdate
#undef cuGraphInstantiate
#undef cuGraphKernelNodeGetParams
#undef cuGraphKernelNodeSetParams
#undef cuGraphRemoveDependencies
#undef cuGraphGetEdges
#undef cuGraphNodeGetDependencies
#undef cuGraphNodeGetDependentNodes
#undef cuStreamUpdateCaptureDependencies
#undef cuGraphAddNode
#undef cuMemAdvise
#undef cuMemcpy3DBatchAsync
#undef cuMemcpyBatchAsync
#undef cuMemPrefetchAsync
#undef cuStreamGetCaptureInfo

extern "C" {

__LOCKSTEP_API CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t bytes, CUdevice device,
                                           CUstream stream);
__LOCKSTEP_API CUresult cuStreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus* status,
                                               cuuint64_t* id);
__LOCKSTEP_API CUresult cuStreamGetCaptureInfo_v2(CUstream stream, CUstreamCaptureStatus* status,
                                                  cuuint64_t* id, CUgraph* graph,
                                                  const CUgraphNode** last, size_t* count);
__LOCKSTEP_API CUresult cuStreamUpdateCaptureDependencies(CUstream stream, CUgraphNode* nodes,
                                                          size_t count, unsigned flags);
__LOCKSTEP_API CUresult cuMemcpyBatchAsync(CUdeviceptr* to, CUdeviceptr* from, size_t* bytes,
                                           size_t count, CUmemcpyAttributes* attributes,
                                           size_t* firstUses, size_t attributeCount, size_t* failed,
                                           CUstream stream);
__LOCKSTEP_API CUresult cuMemcpy3DBatchAsync(size_t count, CUDA_MEMCPY3D_BATCH_OP* copies,
                                             size_t* failed, unsigned long long flags,
                                             CUstream stream);

}  // extern "C"
