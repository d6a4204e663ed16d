// An atomic on a part of a word is made on all of it, but counts only for the bytes that it changes.
// RUN: %expect %s --target sm_80
// RUN: %expect %s --target gfx1100
#include "Inputs/buffers.h"

__global__ void besidePlainAccesses(unsigned short* halves) {
  if (threadIdx.x == 0) atomicCAS(&halves[0], 0, 1);
  if (threadIdx.x == 32) halves[1] = 2;
  if (threadIdx.x == 0) __atomic_fetch_add(&halves[2], 1, __ATOMIC_RELAXED);
  if (threadIdx.x == 32) halves[3] = halves[3] + 2;
}

__global__ void onPlainAccess(unsigned short* halves) {
  if (threadIdx.x == 0) atomicCAS(&halves[1], 0, 1);  // BUG: race
  if (threadIdx.x == 32) halves[1] = 2;               // BUG: race
}

__global__ void atTheEnd(unsigned* word) {
  atomicOr(word, 0x0100);
  atomicOr(word, 0x010000);  // BUG: out-of-bounds
}

int main() {
  besidePlainAccesses<<<1, 64>>>(zeroed<unsigned short>());
  onPlainAccess<<<1, 64>>>(zeroed<unsigned short>());
  atTheEnd<<<1, 1>>>(reinterpret_cast<unsigned*>(zeroed<char>(2)));
  return finish();
}
