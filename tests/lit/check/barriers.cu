// RUN: %expect %s --target sm_80
// RUN: %expect %s --target gfx1100

#include "Inputs/buffers.h"

__global__ void halfAWarp(int* out, int n) {
  if (threadIdx.x < n) {
    __syncthreads();  // BUG: barrier-divergence
    out[threadIdx.x] *= 3;
  }
  __syncthreads();
  out[threadIdx.x] += 1;
}

__global__ void wholeWarps(int* out) {
  if (threadIdx.x < 64) {
    out[threadIdx.x] = 1;
    __syncthreads();  // BUG: barrier-divergence
    out[threadIdx.x] += out[200];
  }
  __syncthreads();
  out[threadIdx.x] += 1;
}

__global__ void goesAround(int* out, int n) {
  int value = 1;
  if (threadIdx.x < n) {
    __syncthreads();  // BUG: barrier-divergence
    value = out[500];
  }
  out[threadIdx.x] = value;
}

__global__ void unevenLoop(int* out, int n) {
  int sum = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    sum += out[500 + i];
    __syncthreads();  // BUG: barrier-divergence
  }
  out[threadIdx.x] = sum;
}

__global__ void __launch_bounds__(32) onlyOneWarp(int* out, int n) {
  if (threadIdx.x < n) {
    __syncthreads();  // BUG: barrier-divergence
    out[threadIdx.x] *= 3;
  }
  __syncthreads();
  out[threadIdx.x] += 1;
}

__global__ void maskLacksCaller(int* out) {
  out[threadIdx.x] = __ballot_sync(0xffff, out[threadIdx.x]);  // BUG: barrier-divergence
}

__global__ void maskNamesBystanders(int* out) {
  int value = out[threadIdx.x];
  if (threadIdx.x < 16) value = __shfl_xor_sync(~0u, value, 1);  // BUG: barrier-divergence
  out[threadIdx.x] = value + 1;
}

__global__ void masksDisagree(int* out) {
  __syncwarp(threadIdx.x < 16 ? ~0u : 0xffff0000);  // BUG: barrier-divergence
  out[threadIdx.x] = 1;
}

__global__ void readsAbsentLane(int* out) {
  if (threadIdx.x >= 16) return;
  out[threadIdx.x] = __shfl_down_sync(0xffff, out[threadIdx.x], 8);  // BUG: barrier-divergence
}

int main() {
  halfAWarp<<<1, 64>>>(zeroed(), 48);
  wholeWarps<<<1, 128>>>(zeroed());
  goesAround<<<1, 128>>>(zeroed(), 70);
  unevenLoop<<<1, 64>>>(zeroed(), 100);
  onlyOneWarp<<<1, 32>>>(zeroed(), 16);
  maskLacksCaller<<<1, 32>>>(zeroed());
  maskNamesBystanders<<<1, 32>>>(zeroed());
  masksDisagree<<<1, 32>>>(zeroed());
  readsAbsentLane<<<1, 32>>>(zeroed());
  return finish();
}
