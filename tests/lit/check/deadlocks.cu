// RUN: %expect %s --target sm_80
// RUN: %expect %s --target gfx1100

// A deadlock ends the context, so each is followed by a reset.
#include "Inputs/buffers.h"

__global__ void flagNeverSet(int* flag) {
  if (threadIdx.x == 32) {
    while (atomicAdd(flag, 0) == 0) {}  // BUG: deadlock
  }
  __syncthreads();
}

__global__ void lockNeverReleased(int* lock) {
  unsigned tries = 0, pause = 8;
  while (atomicCAS(lock, 0, 1) != 0) {  // BUG: deadlock
    __nanosleep(pause);
    pause = min(2 * pause, 1024u);
    ++tries;
  }
  lock[1 + blockIdx.x] = tries;
}

__global__ void countsTooFew(unsigned* arrived) {
  if (threadIdx.x == 0) {
    atomicAdd(arrived, 1);
    while (*static_cast<volatile unsigned*>(arrived) <= gridDim.x) {}  // BUG: deadlock
  }
  __syncthreads();
}

__global__ void inSharedMemory(int* out) {
  __shared__ volatile int ready;
  if (threadIdx.x == 0) ready = 0;
  __syncthreads();
  while (ready == 0) {}  // BUG: deadlock
  *out = 1;
}

__global__ void neverAdvances(int* out, unsigned step) {
  for (unsigned i = 0; i < 10; i += step) out[i] += 1;  // BUG: deadlock
}

__global__ void notVolatile(const int* flag, int* out) {
  while (*flag == 0) {}  // BUG: deadlock
  *out = 1;
}

__global__ void warpAgainstBlock(int* out) {
  if (threadIdx.x < 16) __syncwarp();  // BUG: barrier-divergence BUG(nvidia): deadlock
  __syncthreads();
  out[threadIdx.x] = 1;
}

void reset() {
  cudaDeviceSynchronize();
  cudaDeviceReset();
}

int main() {
  flagNeverSet<<<1, 64>>>(zeroed());
  reset();
  lockNeverReleased<<<2, 1>>>(zeroed());
  reset();
  countsTooFew<<<4, 64>>>(zeroed<unsigned>());
  reset();
  inSharedMemory<<<1, 64>>>(zeroed());
  reset();
  neverAdvances<<<1, 1>>>(zeroed(), 0);
  reset();
  notVolatile<<<1, 1>>>(zeroed(), zeroed());
  reset();
  warpAgainstBlock<<<1, 32>>>(zeroed());
  reset();
}
