// A stream or a graph can keep freed memory from being released. Freeing it again is still a bug.
// RUN: %expect %s

#include "Inputs/buffers.h"

__global__ void hold(const volatile int* released) {
  while (*released == 0) {}
}

int main() {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  int *released, *pooled, *ofGraph;
  cudaMallocHost(&released, sizeof(int));
  *released = 0;
  cudaMallocAsync(&pooled, 64, stream);
  hold<<<1, 1, 0, stream>>>(released);
  cudaFreeAsync(pooled, stream);
  cudaFreeAsync(pooled, stream);  // BUG: use-after-free
  cudaFree(pooled);               // BUG: use-after-free
  __atomic_store_n(released, 1, __ATOMIC_RELEASE);

  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&ofGraph, 64, stream);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph);
  cudaGraphLaunch(executable, stream);
  cudaFreeAsync(ofGraph, stream);
  cudaFreeAsync(ofGraph, stream);  // BUG: use-after-free
  cudaFree(ofGraph);               // BUG: use-after-free
  return finish();
}
