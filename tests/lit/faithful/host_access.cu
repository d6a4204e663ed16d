// The host crashes on device memory, as beside a GPU, and the user is told why.
// RUN: for target in sm_80 gfx1100; do lockstep build %s --target $target -o %t; \
// RUN:   for memory in allocated variable pool; do \
// RUN:     %status 139 lockstep run -- %t $memory 2>&1 | grep 'device memory' || exit; \
// RUN:   done; \
// RUN:   for memory in managed pinned; do lockstep run -- %t $memory || exit; done; \
// RUN: done
#include <cassert>
#include <string>

__device__ int variable;

int main(int, char** arguments) {
  const std::string kind = arguments[1];
  void* memory = nullptr;
  if (kind == "allocated") cudaMalloc(&memory, 4);
  if (kind == "variable") cudaGetSymbolAddress(&memory, variable);
  if (kind == "pool") cudaMallocAsync(&memory, 4, nullptr);
  if (kind == "managed") cudaMallocManaged(&memory, 4);
  if (kind == "pinned") cudaMallocHost(&memory, 4);
  assert(cudaMemset(memory, 0, 4) == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess);
  return *static_cast<volatile int*>(memory);
}
