#pragma once

#include <cstdio>

// Device memory that nothing has written.
template <class T = int>
T* fresh(size_t count = 4096) {
  T* memory;
  cudaMalloc(&memory, count * sizeof(T));
  return memory;
}

template <class T = int>
T* zeroed(size_t count = 4096) {
  T* memory = fresh<T>(count);
  cudaMemset(memory, 0, count * sizeof(T));
  return memory;
}

inline int finish() {
  const cudaError_t status = cudaDeviceSynchronize();
  puts(status == cudaSuccess ? "ok" : cudaGetErrorString(status));
  return status != cudaSuccess;
}
