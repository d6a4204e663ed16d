// A kernel's first launch comes from a static destructor, after all that lockstep has set up later.
//
// RUN: lockstep run %s --engine jit-only | grep -x 2
// RUN: lockstep run %s --engine jit-only --target gfx1100 | grep -x 2
#include <cstdio>

__global__ void first(int* count) { *count = 1; }
__global__ void last(int* count) { *count += 1; }

struct Owner {
  Owner() { cudaMallocManaged(&count, sizeof *count); }
  ~Owner() {
    last<<<1, 1>>>(count);
    cudaDeviceSynchronize();
    printf("%d\n", *count);
  }
  int* count;
} owner;

int main() { first<<<1, 1>>>(owner.count); }
