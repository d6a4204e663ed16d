// The structure and the resources of graphs.
#include "interfaces/runtime/runtime.h"

namespace lockstep::runtime {
extern "C" {

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return forward(&Driver::cuGraphCreate, graph, flags);
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return forward(&Driver::cuGraphClone, clone, graph);
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return forward(&Driver::cuGraphDestroy, graph); }

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return forward(&Driver::cuGraphGetNodes, graph, nodes, count);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return forward(&Driver::cuGraphGetRootNodes, graph, nodes, count);
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return forward(&Driver::cuGraphDestroyNode, node);
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* node, cudaGraphNode_t original,
                                     cudaGraph_t clone) {
  return forward(&Driver::cuGraphNodeFindInClone, node, original, clone);
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned flags) {
  return forward(&Driver::cuGraphDebugDotPrint, graph, path, flags);
}

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* handle, cudaGraph_t graph,
                                             unsigned defaultValue, unsigned flags) {
  return guarded([&] {
    return driver().cuGraphConditionalHandleCreate(twin<CUgraphConditionalHandle>(handle), graph,
                                                   currentContext(), defaultValue, flags);
  });
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t* object, void* data, cudaHostFn_t destroy,
                                 unsigned count, unsigned flags) {
  return forward(&Driver::cuUserObjectCreate, object, data, destroy, count, flags);
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned count) {
  return forward(&Driver::cuUserObjectRetain, object, count);
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count) {
  return forward(&Driver::cuUserObjectRelease, object, count);
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count,
                                      unsigned flags) {
  return forward(&Driver::cuGraphRetainUserObject, graph, object, count, flags);
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count) {
  return forward(&Driver::cuGraphReleaseUserObject, graph, object, count);
}

}  // extern "C"
}  // namespace lockstep::runtime
