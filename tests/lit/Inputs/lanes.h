// Runs a function in each thread of a block.
#pragma once

#include <cuda_runtime.h>

#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <initializer_list>

#define BOTH __host__ __device__

constexpr unsigned kThreads = 64;

template <class T>
T* managed(std::initializer_list<T> values, size_t count = kThreads) {
  T* memory = nullptr;
  assert(cudaMallocManaged(&memory, count * sizeof(T)) == cudaSuccess);
  memset(memory, 0, count * sizeof(T));
  if (values.size() != 0) memcpy(memory, values.begin(), values.size() * sizeof(T));
  return memory;
}

template <auto kFunction, class... Arguments>
__global__ void inEachThread(uint64_t* results, Arguments... arguments) {
  results[threadIdx.x] = kFunction(threadIdx.x, arguments...);
}

/// The host's own code is the reference.
template <auto kFunction, class... Arguments>
int differencesFromHost(Arguments... arguments) {
  uint64_t* results = managed<uint64_t>({});
  inEachThread<kFunction><<<1, kThreads>>>(results, arguments...);
  assert(cudaDeviceSynchronize() == cudaSuccess);
  int count = 0;
  for (unsigned thread = 0; thread < kThreads; ++thread)
    count += results[thread] != uint64_t(kFunction(thread, arguments...));
  return count;
}

/// Of the launch, or else of the kernel.
inline cudaError_t outcome() {
  const cudaError_t error = cudaGetLastError();
  return error != cudaSuccess ? error : cudaDeviceSynchronize();
}
