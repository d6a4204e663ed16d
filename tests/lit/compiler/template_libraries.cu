// What the layers of a template library need from the optimiser.
//
// RUN: lockstep build %s --target sm_80 --emit asm -o - | FileCheck %s
#include <cuda_fp16.h>

__device__ __forceinline__ int offsetOf(int row, int column, int stride) {
  return row + column * stride;
}

// The test is made once, and the addresses of a column differ by constants.
// CHECK-LABEL: .entry scale(
// CHECK: bra
// CHECK-NOT: {{@%p[0-9]+ bra}}
// CHECK: [%rd{{[0-9]+}}+28]
// CHECK-NOT: {{@%p[0-9]+ bra}}
extern "C" __global__ void scale(float* matrix, int stride, float factor) {
#pragma unroll
  for (int i = 0; i < 32; ++i) {
    float& element = matrix[offsetOf(i % 8, i / 8, stride)];
    element = factor == 0 ? 1 : factor * element;
  }
}

// CHECK-LABEL: .entry accumulate(
// CHECK: .pragma "nounroll"
// CHECK-NOT: {{shl.b32|or.b32|prmt}}
// CHECK: add.f16x2
extern "C" __global__ void accumulate(__half* out, int trips, unsigned step) {
  alignas(4) __half pair[2] = {0.0f, 0.0f};
#pragma unroll 1
  for (int trip = 0; trip < trips; ++trip)
    asm volatile("add.f16x2 %0, %0, %1;" : "+r"(reinterpret_cast<unsigned&>(pair)) : "r"(step));
  out[0] = pair[0];
  out[9] = pair[1];
}

// Inlining names blocks after this function, whose name has over 1,024 letters.
#define JOIN(a, b) a##b
#define TWICE(a) JOIN(a, a)
#define LONG TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(abcdefghij)))))))

__device__ __forceinline__ void LONG(volatile int* flag) {
  while (*flag == 0) {
  }
}

// CHECK-LABEL: .entry waitTwice(
extern "C" __global__ void waitTwice(int* flags) {
  LONG(flags);
  LONG(flags + 1);
}
