// HIP keeps the forms that these functions had in earlier versions of CUDA.
#include "interfaces/runtime/hip/conversions.h"

namespace lockstep::runtime {
extern "C" {

hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus* status,
                                   unsigned long long* id) {
  return __lockstepCaptureInfo(stream, status, id);
}

hipError_t hipStreamGetCaptureInfo_v2(hipStream_t stream, hipStreamCaptureStatus* status,
                                      unsigned long long* id, hipGraph_t* graph,
                                      const hipGraphNode_t** last, size_t* count) {
  return __lockstepCaptureInfo(stream, status, id, graph, last, count);
}

hipError_t hipStreamUpdateCaptureDependencies(hipStream_t stream, hipGraphNode_t* nodes,
                                              size_t count, unsigned flags) {
  return cudaStreamUpdateCaptureDependencies(stream, nodes, count, flags);
}

hipError_t hipStreamBeginCaptureToGraph(hipStream_t stream, hipGraph_t graph,
                                        const hipGraphNode_t* after,
                                        const hipGraphEdgeData* /*edges*/, size_t count,
                                        hipStreamCaptureMode mode) {
  return cudaStreamBeginCaptureToGraph(stream, graph, after, nullptr, count, mode);
}

hipError_t hipGraphAddNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after,
                           size_t count, hipGraphNodeParams* parameters) {
  return cudaGraphAddNode(node, graph, after, count, as<cudaGraphNodeParams*>(parameters));
}

hipError_t hipGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t* from,
                                   const hipGraphNode_t* to, size_t count) {
  return cudaGraphAddDependencies(graph, from, to, count);
}

hipError_t hipGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t* from,
                                      const hipGraphNode_t* to, size_t count) {
  return cudaGraphRemoveDependencies(graph, from, to, count);
}

hipError_t hipGraphGetEdges(hipGraph_t graph, hipGraphNode_t* from, hipGraphNode_t* to,
                            size_t* count) {
  return cudaGraphGetEdges(graph, from, to, count);
}

hipError_t hipGraphNodeGetDependencies(hipGraphNode_t node, hipGraphNode_t* nodes, size_t* count) {
  return cudaGraphNodeGetDependencies(node, nodes, count);
}

hipError_t hipGraphNodeGetDependentNodes(hipGraphNode_t node, hipGraphNode_t* nodes,
                                         size_t* count) {
  return cudaGraphNodeGetDependentNodes(node, nodes, count);
}

hipError_t hipGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph,
                               hipGraphNode_t* errorNode, char* log, size_t logBytes) {
  return cudaGraphInstantiate(executable, graph, errorNode, log, logBytes);
}

hipError_t hipGraphExecUpdate(hipGraphExec_t executable, hipGraph_t graph,
                              hipGraphNode_t* errorNode, hipGraphExecUpdateResult* result) {
  return cudaGraphExecUpdate(executable, graph, errorNode, result);
}

}  // extern "C"
}  // namespace lockstep::runtime
