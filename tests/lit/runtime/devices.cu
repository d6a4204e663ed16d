// RUN: lockstep run %s --devices 2 -- peers
// RUN: lockstep check %s --devices 2 -- peers
// RUN: lockstep run %s --devices 2 --no-peers -- apart 2>&1 | FileCheck %s
// RUN: lockstep run %s --devices 2 --engine jit -- closed 2>&1 | FileCheck %s
// CHECK: illegal address {{.*}} device 0's; another device needs cudaDeviceEnablePeerAccess
#include <string>

__device__ int own = 5;
__global__ void add(const int* from, int* to) { *to = *from + own; }

int read(const int* pointer) {
  int value = 0;
  assert(!cudaMemcpy(&value, pointer, 4, cudaMemcpyDefault));
  return value;
}

int main(int, char** words) {
  const std::string mode = words[1];
  int count = 0, canReach = -1, value = 7, *first, *second;
  assert(!cudaGetDeviceCount(&count) && count == 2);
  assert(cudaSetDevice(2) == cudaErrorInvalidDevice);
  assert(!cudaDeviceCanAccessPeer(&canReach, 1, 0) && canReach == (mode != "apart"));

  cudaStream_t streams[2];
  cudaEvent_t filled;
  assert(!cudaMalloc(&first, 4) && !cudaStreamCreate(&streams[0]) && !cudaEventCreate(&filled));
  assert(!cudaMemcpyToSymbol(own, &count, 4));
  assert(!cudaMemcpyAsync(first, &value, 4, cudaMemcpyHostToDevice, streams[0]));
  assert(!cudaEventRecord(filled, streams[0]));

  assert(!cudaSetDevice(1) && !cudaMalloc(&second, 4) && !cudaStreamCreate(&streams[1]));
  cudaPointerAttributes attributes;
  assert(!cudaPointerGetAttributes(&attributes, second) && attributes.device == 1);
  assert(cudaEventRecord(filled, streams[1]) == cudaErrorInvalidResourceHandle);
  add<<<1, 1, 0, streams[0]>>>(second, second);
  assert(cudaGetLastError() == cudaErrorInvalidResourceHandle);

  // Copies need no peer access, and each device has its own variables.
  assert(!cudaStreamWaitEvent(streams[1], filled));
  assert(!cudaMemcpyPeerAsync(second, 1, first, 0, 4, streams[1]));
  add<<<1, 1, 0, streams[1]>>>(second, second);
  assert(read(second) == 12);

  if (mode == "apart") assert(cudaDeviceEnablePeerAccess(0, 0) == cudaErrorPeerAccessUnsupported);
  if (mode != "apart") {
    assert(cudaDeviceDisablePeerAccess(0) == cudaErrorPeerAccessNotEnabled);
    assert(!cudaDeviceEnablePeerAccess(0, 0));
    assert(cudaDeviceEnablePeerAccess(0, 0) == cudaErrorPeerAccessAlreadyEnabled);
    add<<<1, 1>>>(first, first);
    assert(read(first) == 12);
  }
  if (mode == "peers") return 0;
  cudaDeviceDisablePeerAccess(0);
  add<<<1, 1>>>(first, second);
  assert(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
}
