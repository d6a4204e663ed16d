// Conditional nodes: kernels decide which bodies of a graph run, and how often.
// RUN: lockstep build %s -o %t && %t
// RUN: env LOCKSTEP_THREADS=1 %t
// RUN: lockstep check -- %t
// RUN: lockstep run --target gfx1100 %s
// RUN: %if nvcc-13 %{ nvcc -w -cudart shared %s -o %t.nvcc && lockstep run -- %t.nvcc %}
#include <cassert>

#define OK(...) (assert((__VA_ARGS__) == cudaSuccess))

using Condition = cudaGraphConditionalHandle;

__device__ int number, steps, peak;

__global__ void testOdd(Condition isOdd) { cudaGraphSetConditional(isOdd, number % 2); }
__global__ void triple() { peak = max(peak, number = 3 * number + 1); }
__global__ void halve() { number /= 2; }
__global__ void count(Condition goesOn) {
  ++steps;
  cudaGraphSetConditional(goesOn, number != 1);
}
__global__ void choose(Condition which) { cudaGraphSetConditional(which, number); }
__global__ void report(int value) { steps = value; }

cudaGraphNode_t addKernel(cudaGraph_t graph, void* kernel, void* argument = nullptr,
                          const cudaGraphNode_t* after = nullptr) {
  const cudaKernelNodeParams launch = {kernel, 1, 1, 0, &argument};
  cudaGraphNode_t node;
  OK(cudaGraphAddKernelNode(&node, graph, after, after != nullptr, &launch));
  return node;
}

/// Puts the node behind `*last`, if there is one, and returns its bodies.
cudaGraph_t* addConditional(cudaGraph_t graph, cudaGraphNode_t* last, Condition condition,
                            cudaGraphConditionalNodeType type, unsigned bodies) {
  cudaGraphNodeParams parameters = {cudaGraphNodeTypeConditional};
  parameters.conditional = {condition, type, bodies};
  const cudaGraphNode_t after = *last;
  OK(cudaGraphAddNode(last, graph, &after, nullptr, after != nullptr, &parameters));
  return parameters.conditional.phGraph_out;
}

/// Counts the steps that Collatz's rule takes from `number` to 1.
cudaGraph_t collatz() {
  cudaGraph_t graph;
  Condition goesOn, isOdd;
  cudaGraphNode_t last = nullptr;
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphConditionalHandleCreate(&goesOn, graph, 1, cudaGraphCondAssignDefault));
  const cudaGraph_t loop = *addConditional(graph, &last, goesOn, cudaGraphCondTypeWhile, 1);
  OK(cudaGraphConditionalHandleCreate(&isOdd, loop));
  last = addKernel(loop, (void*)testOdd, &isOdd);
  const cudaGraph_t* branches = addConditional(loop, &last, isOdd, cudaGraphCondTypeIf, 2);
  addKernel(branches[0], (void*)triple);
  addKernel(branches[1], (void*)halve);
  addKernel(loop, (void*)count, &goesOn, &last);
  return graph;
}

cudaGraph_t threeWays() {
  cudaGraph_t graph;
  Condition which;
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphConditionalHandleCreate(&which, graph));
  cudaGraphNode_t last = addKernel(graph, (void*)choose, &which);
  const cudaGraph_t* cases = addConditional(graph, &last, which, cudaGraphCondTypeSwitch, 3);
  for (int index = 0, value = 10; index < 3; ++index, ++value)
    addKernel(cases[index], (void*)report, &value);
  return graph;
}

int stepsFrom(int start, cudaGraphExec_t executable) {
  int result = 0;
  OK(cudaMemcpyToSymbol(number, &start, 4));
  OK(cudaMemcpyToSymbol(steps, &result, 4));
  OK(cudaGraphLaunch(executable, nullptr));
  OK(cudaMemcpyFromSymbol(&result, steps, 4));
  return result;
}

int main() {
  cudaGraphExec_t executable;
  cudaGraph_t graph = collatz(), clone;
  assert(cudaGraphClone(&clone, graph) != cudaSuccess);
  OK(cudaGraphInstantiate(&executable, graph));
  OK(cudaGraphDestroy(graph));
  assert(stepsFrom(6, executable) == 8);
  cudaGraphExecUpdateResultInfo update;
  OK(cudaGraphExecUpdate(executable, collatz(), &update));
  assert(stepsFrom(27, executable) == 111);
  int highest;
  OK(cudaMemcpyFromSymbol(&highest, peak, 4));
  assert(highest == 9232);

  OK(cudaGraphInstantiate(&executable, threeWays()));
  assert(stepsFrom(0, executable) == 10 && stepsFrom(2, executable) == 12);
  assert(stepsFrom(3, executable) == 0);
}
