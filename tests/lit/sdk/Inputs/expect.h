// Checks inside kernels. A program ends with `return verdict();`.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>

__device__ unsigned checksMade, checksFailed;

__device__ __noinline__ void record(bool holds, int line) {
  atomicAdd(&checksMade, 1);
  if (!holds && atomicAdd(&checksFailed, 1) < 8)
    printf("line %d fails in thread %u\n", line, threadIdx.x);
}

#define EXPECT(...) record(__VA_ARGS__, __LINE__)

__device__ unsigned long long zero;

// The value, of up to eight bytes, hidden from the optimiser.
template <class T>
__device__ T hide(T value) {
  unsigned long long bits = 0;
  memcpy(&bits, &value, sizeof value);
  bits ^= zero;
  memcpy(&value, &bits, sizeof value);
  return value;
}

inline int verdict() {
  unsigned made = 0, failed = 0;
  cudaError_t error = cudaGetLastError();
  if (error == cudaSuccess) error = cudaMemcpyFromSymbol(&made, checksMade, sizeof made);
  if (error == cudaSuccess) error = cudaMemcpyFromSymbol(&failed, checksFailed, sizeof failed);
  printf("%u of %u checks failed; %s\n", failed, made, cudaGetErrorString(error));
  return error != cudaSuccess || failed != 0 || made == 0;
}
