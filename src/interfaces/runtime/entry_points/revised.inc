// The functions whose interface CUDA 13 changed, in their new form. CUDA 12 has that form too,
// under other names, so both libraries compile this file.
#include <bit>

#include "interfaces/runtime/descriptions.h"

namespace lockstep::runtime {
extern "C" {

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation location,
                                 unsigned flags, cudaStream_t stream) {
  return forward(&Driver::cuMemPrefetchAsync, addressOf(pointer), bytes,
                 std::bit_cast<CUmemLocation>(location), flags, stream);
}

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice,
                          cudaMemLocation location) {
  return forward(&Driver::cuMemAdvise, addressOf(pointer), bytes, static_cast<CUmem_advise>(advice),
                 std::bit_cast<CUmemLocation>(location));
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, const cudaGraphEdgeData* edges,
                                     size_t count) {
  return forward(&Driver::cuGraphAddDependencies, graph, from, to,
                 twin<const CUgraphEdgeData>(edges), count);
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** last, const cudaGraphEdgeData** edges,
                                     size_t* count) {
  return forward(&Driver::cuStreamGetCaptureInfo, stream, twin<CUstreamCaptureStatus>(status),
                 twin<cuuint64_t>(id), graph, last, twin<const CUgraphEdgeData*>(edges), count);
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to, const cudaGraphEdgeData* edges,
                                        size_t count) {
  return forward(&Driver::cuGraphRemoveDependencies, graph, from, to,
                 twin<const CUgraphEdgeData>(edges), count);
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              cudaGraphEdgeData* edges, size_t* count) {
  return forward(&Driver::cuGraphGetEdges, graph, from, to, twin<CUgraphEdgeData>(edges), count);
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                         cudaGraphEdgeData* edges, size_t* count) {
  return forward(&Driver::cuGraphNodeGetDependencies, node, nodes, twin<CUgraphEdgeData>(edges),
                 count);
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                           cudaGraphEdgeData* edges, size_t* count) {
  return forward(&Driver::cuGraphNodeGetDependentNodes, node, nodes, twin<CUgraphEdgeData>(edges),
                 count);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* nodes,
                                                const cudaGraphEdgeData* edges, size_t count,
                                                unsigned flags) {
  return forward(&Driver::cuStreamUpdateCaptureDependencies, stream, nodes,
                 twin<const CUgraphEdgeData>(edges), count, flags);
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             const cudaGraphEdgeData* edges, size_t count,
                             cudaGraphNodeParams* parameters) {
  return guarded([&] {
    CUgraphNodeParams same = describeNode(deref(parameters));
    check(current().cuGraphAddNode(node, graph, after, twin<const CUgraphEdgeData>(edges), count,
                                   &same));
    if (parameters->type == cudaGraphNodeTypeMemAlloc)
      *asAddress(&parameters->alloc.dptr) = same.alloc.dptr;
    if (parameters->type == cudaGraphNodeTypeConditional)
      parameters->conditional.phGraph_out = same.conditional.phGraph_out;
  });
}

cudaError_t cudaMemcpyBatchAsync(void* const* to, const void* const* from, const size_t* bytes,
                                 size_t count, cudaMemcpyAttributes* attributes, size_t* firstUses,
                                 size_t attributeCount, cudaStream_t stream) {
  return forward(&Driver::cuMemcpyBatchAsync, asAddress(const_cast<void**>(to)),
                 asAddress(const_cast<void**>(from)), const_cast<size_t*>(bytes), count,
                 twin<CUmemcpyAttributes>(attributes), firstUses, attributeCount, stream);
}

cudaError_t cudaMemcpy3DBatchAsync(size_t count, cudaMemcpy3DBatchOp* copies,
                                   unsigned long long flags, cudaStream_t stream) {
  return forward(&Driver::cuMemcpy3DBatchAsync, count, twin<CUDA_MEMCPY3D_BATCH_OP>(copies), flags,
                 stream);
}

}  // extern "C"
}  // namespace lockstep::runtime
