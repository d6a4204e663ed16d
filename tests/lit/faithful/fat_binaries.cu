// A device takes the image that is specific to it, or else the latest that it can run.
// REQUIRES: nvcc
// RUN: nvcc -cudart shared %s -o %t -gencode arch=compute_80,code=compute_80 \
// RUN:   -gencode arch=compute_90,code=compute_90 -gencode arch=compute_90a,code=compute_90a
// RUN: lockstep run --target sm_90a -- %t | grep -x specific
// RUN: lockstep run --target sm_89 -- %t | grep -x 800
#include <cstdio>

__global__ void say() {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  printf("specific\n");
#elif defined(__CUDA_ARCH__)
  printf("%d\n", __CUDA_ARCH__);
#endif
}

int main() {
  say<<<1, 1>>>();
  return cudaDeviceSynchronize();
}
