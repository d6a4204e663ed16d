// Reading, editing and capturing graphs, and the reference's rules for captures.
// RUN: lockstep run %s -- %t.dot
// RUN: FileCheck %s < %t.dot
// CHECK: 0 [label="append{{.*}}"];
// CHECK: 0 -> 1;
#include <thread>

#define OK(...) (assert((__VA_ARGS__) == cudaSuccess))

__device__ int digits;
__global__ void append(int digit) { digits = digits * 10 + digit; }

int run(cudaGraphExec_t executable) {
  int result = 0;
  OK(cudaMemcpyToSymbol(digits, &result, 4));
  OK(cudaGraphLaunch(executable, nullptr));
  OK(cudaMemcpyFromSymbol(&result, digits, 4));
  return result;
}

cudaGraphExec_t instantiate(cudaGraph_t graph) {
  cudaGraphExec_t executable;
  OK(cudaGraphInstantiate(&executable, graph));
  return executable;
}

cudaGraphNode_t add(cudaGraph_t graph, int digit, const cudaGraphNode_t* after = nullptr) {
  void* arguments[] = {&digit};
  cudaGraphNodeParams parameters = {cudaGraphNodeTypeKernel};
  parameters.kernel = {(void*)append, 1, 1, 0, arguments};
  cudaGraphNode_t node;
  OK(cudaGraphAddNode(&node, graph, after, nullptr, after != nullptr, &parameters));
  return node;
}

void editing(const char* dotFile) {
  cudaGraph_t graph, clone, parent, child;
  OK(cudaGraphCreate(&graph, 0));
  const cudaGraphNode_t one = add(graph, 1), two = add(graph, 2, &one), three = add(graph, 3, &two);
  OK(cudaGraphDebugDotPrint(graph, dotFile, 0));
  cudaGraphNode_t from[3], to[3], found;
  size_t count = 3;
  OK(cudaGraphGetEdges(graph, from, to, nullptr, &count));
  assert(count == 2 && from[1] == two && to[1] == three && to[2] == nullptr);
  cudaKernelNodeParams launch;
  OK(cudaGraphKernelNodeGetParams(two, &launch));
  assert(launch.func == (void*)append && *(int*)launch.kernelParams[0] == 2);

  const cudaGraphExec_t executable = instantiate(graph);
  OK(cudaGraphNodeSetEnabled(executable, two, 0));
  assert(run(executable) == 13);

  OK(cudaGraphClone(&clone, graph));
  OK(cudaGraphNodeFindInClone(&found, one, clone));
  OK(cudaGraphDestroyNode(found));
  assert(run(instantiate(clone)) == 23);
  OK(cudaGraphRemoveDependencies(graph, &one, &two, nullptr, 1));
  OK(cudaGraphAddDependencies(graph, &three, &one, nullptr, 1));
  assert(run(instantiate(graph)) == 231);

  OK(cudaGraphCreate(&parent, 0));
  OK(cudaGraphAddChildGraphNode(&found, parent, nullptr, 0, clone));
  OK(cudaGraphDestroy(clone));
  OK(cudaGraphChildGraphNodeGetGraph(found, &child));
  OK(cudaGraphGetNodes(child, from, &(count = 2)));
  add(child, 4, &from[1]);
  assert(run(instantiate(parent)) == 234);
}

void capturing(cudaStream_t stream) {
  cudaGraph_t graph;
  OK(cudaGraphCreate(&graph, 0));
  cudaGraphNode_t first = add(graph, 1);
  OK(cudaStreamBeginCaptureToGraph(stream, graph, &first, nullptr, 1, cudaStreamCaptureModeGlobal));
  append<<<1, 1, 0, stream>>>(2);
  const cudaGraphNode_t* last;
  cudaStreamCaptureStatus status;
  OK(cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &last));
  cudaGraphNode_t manual = add(graph, 3, last);
  OK(cudaStreamUpdateCaptureDependencies(stream, &manual, nullptr, 1,
                                         cudaStreamSetCaptureDependencies));
  append<<<1, 1, 0, stream>>>(4);
  OK(cudaStreamEndCapture(stream, &graph));
  assert(run(instantiate(graph)) == 1234);
}

cudaError_t allocateDuring(cudaStream_t stream, cudaStreamCaptureMode mode, bool elsewhere) {
  cudaError_t result;
  void* memory;
  const auto allocate = [&] { result = cudaMalloc(&memory, 4); };
  OK(cudaStreamBeginCapture(stream, mode));
  elsewhere ? std::thread(allocate).join() : allocate();
  cudaGraph_t graph;
  assert(cudaStreamEndCapture(stream, &graph) ==
         (result ? cudaErrorStreamCaptureInvalidated : cudaSuccess));
  return result;
}

void rules(cudaStream_t stream) {
  assert(allocateDuring(stream, cudaStreamCaptureModeGlobal, true) ==
         cudaErrorStreamCaptureUnsupported);
  assert(allocateDuring(stream, cudaStreamCaptureModeThreadLocal, false) ==
         cudaErrorStreamCaptureUnsupported);
  OK(allocateDuring(stream, cudaStreamCaptureModeThreadLocal, true));
  OK(allocateDuring(stream, cudaStreamCaptureModeRelaxed, false));

  cudaGraph_t graph;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  std::thread([&] {
    assert(cudaStreamEndCapture(stream, &graph) == cudaErrorStreamCaptureWrongThread);
  }).join();
  OK(cudaStreamEndCapture(stream, &graph));
}

int main(int, char** arguments) {
  cudaStream_t stream;
  OK(cudaStreamCreate(&stream));
  editing(arguments[1]);
  capturing(stream);
  rules(stream);
}
