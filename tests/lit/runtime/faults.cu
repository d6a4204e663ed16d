// A fault gives one line, and an error that stays until the device is reset.
//
// RUN: lockstep run -g %s 2>&1 | FileCheck %s
// RUN: lockstep run -g %s --engine jit-only 2>&1 | FileCheck %s
// RUN: lockstep run -g %s --target gfx1100 2>&1 | FileCheck %s
#include <cassert>
#include <cstdio>

__device__ int launches;

__global__ void store(int* cells, int thread) {
  // CHECK: illegal address 0x{{[0-9a-f]+}}: 4-byte write 12 bytes past the end of the 64-byte allocation at 0x{{[0-9a-f]+}}; in kernel store(int*, int), block (1,0,0), thread (19,0,0), at `{{.+}}` from {{.*}}faults.cu:[[@LINE+2]]
  // CHECK-NEXT: cudaErrorIllegalAddress cudaErrorIllegalAddress cudaSuccess
  if (blockIdx.x == 1 && threadIdx.x == thread) cells[threadIdx.x] = 1;
}

__global__ void insist(int value) {
  printf("launch %d\n", ++launches);
  // CHECK-NEXT: launch 1
  // CHECK-NEXT: faults.cu:[[@LINE+3]]: {{.*}}insist{{.*}}: block: [0,0,0], thread: [0,0,0] Assertion `value == 1` failed.
  // CHECK-NEXT: error: failed assertion; in kernel insist(int)
  // CHECK-NEXT: cudaErrorAssert cudaErrorAssert cudaSuccess
  assert(value == 1);
}

// CHECK-NEXT: error: trap; in kernel stop()
// CHECK-NEXT: cudaErrorLaunchFailure cudaErrorLaunchFailure cudaSuccess
__global__ void stop() { __trap(); }

void report() {
  const cudaError_t first = cudaDeviceSynchronize();
  void* memory;
  const cudaError_t later = cudaMalloc(&memory, 4);
  cudaDeviceReset();
  printf("%s %s %s\n", cudaGetErrorName(first), cudaGetErrorName(later),
         cudaGetErrorName(cudaMalloc(&memory, 4)));
  fflush(stdout);
}

int main() {
  int* cells;
  cudaMalloc(&cells, 64);
  store<<<2, 32>>>(cells, 19);
  report();
  insist<<<1, 1>>>(2);
  report();
  stop<<<1, 1>>>();
  report();

  // The reset has restored the variable, and the text of a launch that nobody waits for appears.
  // CHECK-NEXT: launch 1
  insist<<<1, 1>>>(1);
}
