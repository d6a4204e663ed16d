// Executable graphs, and the memory that they allocate.
#include "interfaces/runtime/runtime.h"

namespace lockstep::runtime {
extern "C" {

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long flags) {
  return cudaGraphInstantiateWithFlags(executable, graph, flags);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long flags) {
  return forward(&Driver::cuGraphInstantiateWithFlags, executable, graph, flags);
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* result) {
  return forward(&Driver::cuGraphExecUpdate, executable, graph,
                 twin<CUgraphExecUpdateResultInfo>(result));
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return forward(&Driver::cuGraphUpload, executable, stream);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return forward(&Driver::cuGraphLaunch, executable, stream);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return forward(&Driver::cuGraphExecDestroy, executable);
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
  return forward(&Driver::cuDeviceGraphMemTrim, device);
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned enabled) {
  return forward(&Driver::cuGraphNodeSetEnabled, executable, node, enabled);
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned* enabled) {
  return forward(&Driver::cuGraphNodeGetEnabled, executable, node, enabled);
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* parameters) {
  return forward(&Driver::cuGraphInstantiateWithParams, executable, graph,
                 twin<CUDA_GRAPH_INSTANTIATE_PARAMS>(parameters));
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute,
                                           void* value) {
  return forward(&Driver::cuDeviceGetGraphMemAttribute, device,
                 static_cast<CUgraphMem_attribute>(attribute), value);
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute,
                                           void* value) {
  return forward(&Driver::cuDeviceSetGraphMemAttribute, device,
                 static_cast<CUgraphMem_attribute>(attribute), value);
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long* flags) {
  return forward(&Driver::cuGraphExecGetFlags, executable, twin<cuuint64_t>(flags));
}

}  // extern "C"
}  // namespace lockstep::runtime
