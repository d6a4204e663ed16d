// Runs a function on the device for each of many cases.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

template <class Case, class Function>
__global__ void applyToEach(Function function, int count, Case* cases) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) function(cases[i]);
}

template <class Case, class Function>
void onDevice(std::vector<Case>& cases, Function function) {
  const size_t bytes = cases.size() * sizeof(Case);
  Case* copy;
  cudaMalloc(&copy, bytes);
  cudaMemcpy(copy, cases.data(), bytes, cudaMemcpyHostToDevice);
  applyToEach<<<(cases.size() + 127) / 128, 128>>>(function, int(cases.size()), copy);
  cudaMemcpy(cases.data(), copy, bytes, cudaMemcpyDeviceToHost);
  cudaFree(copy);
  if (const cudaError_t error = cudaGetLastError()) {
    printf("%s\n", cudaGetErrorString(error));
    exit(1);
  }
}
