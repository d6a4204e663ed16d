// Rules of the runtime API's reference that a lenient device would let pass.
// RUN: %everywhere %s --timeout 60
// RUN: lockstep build %s -I %inputs -o %t
// RUN: env CUDA_VISIBLE_DEVICES= %t | grep -x cudaErrorNoDevice
// RUN: env CUDA_VISIBLE_DEVICES=0,1 %t | count 0
#include "lanes.h"

#define OK(...) assert((__VA_ARGS__) == cudaSuccess)

__device__ int counter = 5;
__managed__ int sharedCounter = 7;
__constant__ int constant = 1;

__global__ void count(int* out) {
  out[0] = ++counter;
  out[1] = ++sharedCounter;
  out[2] = __isConstant(&constant) + 2 * __isConstant(&counter);
}

void variablesStartAfresh() {
  for (int round = 0; round < 2; ++round) {
    int* out = managed<int>({});
    count<<<1, 1>>>(out);
    OK(outcome());
    assert(out[0] == 6 && out[1] == 8 && out[2] == 1);
    OK(cudaDeviceReset());
  }
}

__global__ void allocate(void** out) { *out = malloc(4); }

void refusals() {
  void** slot = managed<void*>({});
  int word = 0;
  allocate<<<1, 1>>>(slot);
  OK(outcome());
  assert(cudaMemcpy(&word, *slot, 4, cudaMemcpyDeviceToHost) == cudaErrorInvalidValue);
  assert(cudaMallocManaged(slot, 0) == cudaErrorInvalidValue);
  assert(cudaMemcpy2D(slot, 2, &word, 4, 4, 1, cudaMemcpyDefault) == cudaErrorInvalidPitchValue);
  cudaGetLastError();
}

__global__ void handOver(volatile int* flag, int awaited, int next) {
  while (*flag != awaited) {
  }
  *flag = next;
}

cudaGraphNode_t addHandOver(cudaGraph_t graph, int* flag, int awaited) {
  int next = awaited + 1;
  void* arguments[] = {&flag, &awaited, &next};
  const cudaKernelNodeParams launch{(void*)handOver, 1, 1, 0, arguments};
  cudaGraphNode_t node;
  OK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch));
  return node;
}

void branchesWaitForOneAnother() {
  int* flag = managed<int>({});
  cudaGraph_t graph, clone;
  OK(cudaGraphCreate(&graph, 0));
  const cudaGraphNode_t second = addHandOver(graph, flag, 1);
  addHandOver(graph, flag, 0);
  const cudaGraphNode_t third = addHandOver(graph, flag, 2);
  cudaGraphEdgeData edge{};
  edge.from_port = edge.type = 1;
  OK(cudaGraphAddDependencies(graph, &second, &third, &edge, 1));
  cudaGraphExec_t executable;
  OK(cudaGraphInstantiate(&executable, graph));
  OK(cudaGraphLaunch(executable, nullptr));
  OK(cudaStreamSynchronize(nullptr));
  assert(*flag == 3);

  OK(cudaGraphClone(&clone, graph));
  cudaGraphNode_t from, to;
  size_t edges = 1;
  assert(cudaGraphGetEdges(clone, &from, &to, nullptr, &edges) == cudaErrorLossyQuery);
  OK(cudaGraphGetEdges(clone, &from, &to, &(edge = {}), &edges));
  assert(edge.from_port == 1 && edge.type == 1);
}

int main() {
  int devices = 0;
  if (const cudaError_t error = cudaGetDeviceCount(&devices)) return !puts(cudaGetErrorName(error));
  variablesStartAfresh();
  refusals();
  branchesWaitForOneAnother();
}
