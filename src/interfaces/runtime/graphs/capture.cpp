// Stream capture.
#include "interfaces/runtime/runtime.h"

namespace lockstep::runtime {
extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return forward(&Driver::cuStreamBeginCapture, stream, static_cast<CUstreamCaptureMode>(mode));
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return forward(&Driver::cuStreamEndCapture, stream, graph);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return forward(&Driver::cuStreamIsCapturing, stream, twin<CUstreamCaptureStatus>(status));
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return forward(&Driver::cuThreadExchangeStreamCaptureMode, twin<CUstreamCaptureMode>(mode));
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t* after,
                                          const cudaGraphEdgeData* edges, size_t count,
                                          cudaStreamCaptureMode mode) {
  return forward(&Driver::cuStreamBeginCaptureToGraph, stream, graph, after,
                 twin<const CUgraphEdgeData>(edges), count, static_cast<CUstreamCaptureMode>(mode));
}

}  // extern "C"
}  // namespace lockstep::runtime
