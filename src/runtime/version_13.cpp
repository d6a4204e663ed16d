// The entry points whose interface differs between the runtimes of CUDA 12 and 13: those of 13.
#include <fmt/core.h>

#include <bit>

#include "runtime/descriptions.h"
#include "runtime/device_properties.h"
#include "runtime/per_thread.h"

namespace lockstep::runtime {
namespace {

/// The driver API has no call for this, but the virtual GPU's name ends with it, in brackets.
std::string architectureOf(const cudaDeviceProp& properties) {
  if (!driverLibrary().isVirtual) return fmt::format("sm_{}{}", properties.major, properties.minor);
  const std::string_view name = properties.name;
  const size_t open = name.rfind('(') + 1;
  return std::string(name.substr(open, name.size() - open - 1));
}

}  // namespace

extern "C" {

cudaError_t cudaRuntimeGetVersion(int* version) {
  return guarded([&] { deref(version) = CUDART_VERSION; });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return guarded([&] {
    describeDevice(deref(properties), device);
    architectureOf(*properties).copy(properties->gcnArchName, sizeof properties->gcnArchName - 1);
  });
}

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
                 reinterpret_cast<const CUgraphEdgeData*>(edges), count);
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
  return addNode(node, graph, after, edges, count, parameters);
}

}  // extern "C"
}  // namespace lockstep::runtime

PER_THREAD(cudaMemPrefetchAsync, _ptsz)
PER_THREAD(cudaStreamGetCaptureInfo, _ptsz)
PER_THREAD(cudaStreamUpdateCaptureDependencies, _ptsz)
