// Commands that nothing orders race, though they run one after the other here.
// RUN: %expect %s --target sm_80
// RUN: %expect %s --target gfx1100
// RUN: %status 1 lockstep check %s 2>&1 | FileCheck %s
#include <thread>

#include "Inputs/buffers.h"

template <int>
__global__ void fill(int* out, int value) {
  out[threadIdx.x] = value;
}
__global__ void afterKernel(const int* in, int* out) {
  out[threadIdx.x] = in[threadIdx.x];  // BUG: race
}
__global__ void afterEarlyEvent(const int* in, int* out) {
  out[threadIdx.x] = in[threadIdx.x];  // BUG: race
}
__global__ void inBranch(const int* in, int* out) {
  out[threadIdx.x] = in[threadIdx.x];  // BUG: race
}
__global__ void inThread(int* out) {
  out[threadIdx.x] = 7;  // BUG: race
}
__global__ void beforeFree(int* out) {
  out[threadIdx.x] = 1;  // BUG: use-after-free
}
__global__ void beforeAllocation(int* out) {
  out[threadIdx.x] = 1;  // BUG: race
}

int main() {
  cudaStream_t a, b;
  cudaStreamCreateWithFlags(&a, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&b, cudaStreamNonBlocking);
  cudaEvent_t event;
  cudaEventCreate(&event);
  int *x = zeroed(), *y = zeroed(), *pooled;
  cudaDeviceSynchronize();

  // CHECK: error: read at offset 0 in {{.*}} races with a write by kernel fill<0>(int*, int) on another stream: put cudaEventRecord after that launch, and cudaStreamWaitEvent before this launch [race]
  // CHECK: stream_races.cu:[[@LINE+3]]:{{.*}} note: launched here
  // CHECK: stream_races.cu:[[@LINE+1]]:{{.*}} note: the other kernel is launched here
  fill<0><<<1, 32, 0, a>>>(x, 1);
  afterKernel<<<1, 32, 0, b>>>(x, y);
  cudaDeviceSynchronize();

  cudaEventRecord(event, a);
  fill<1><<<1, 32, 0, a>>>(x, 2);
  cudaStreamWaitEvent(b, event);
  afterEarlyEvent<<<1, 32, 0, b>>>(x, y);
  cudaDeviceSynchronize();

  // CHECK: this copy's read {{.*}} races with a fill's write on the default stream: a non-blocking stream is in no order with the default one
  cudaMemsetAsync(x, 1, 128);
  cudaMemcpyAsync(y, x, 128, cudaMemcpyDeviceToDevice, a);  // BUG: race
  cudaDeviceSynchronize();

  // CHECK: in a parallel branch of a graph: add a dependency between the two nodes
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal);
  cudaEventRecord(event, a);
  cudaStreamWaitEvent(b, event);
  fill<2><<<1, 32, 0, a>>>(x, 3);
  inBranch<<<1, 32, 0, b>>>(x, y);
  cudaEventRecord(event, b);
  cudaStreamWaitEvent(a, event);
  cudaStreamEndCapture(a, &graph);
  cudaGraphInstantiate(&executable, graph);
  cudaGraphLaunch(executable, a);
  cudaDeviceSynchronize();

  // To join a thread is not to wait for its stream.
  fill<3><<<1, 32, 0, cudaStreamPerThread>>>(x, 4);
  std::thread([&] { inThread<<<1, 32, 0, cudaStreamPerThread>>>(x); }).join();
  cudaDeviceSynchronize();

  cudaMallocAsync(&pooled, 128, a);
  cudaStreamSynchronize(a);
  beforeFree<<<1, 32, 0, b>>>(pooled);
  cudaFreeAsync(pooled, a);
  cudaDeviceSynchronize();

  cudaMallocAsync(&pooled, 128, a);
  beforeAllocation<<<1, 32, 0, b>>>(pooled);
  return finish();
}
