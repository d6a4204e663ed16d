// The choice of engine, and a program's exit while the device is busy.
//
// RUN: lockstep build %s -o %t
// RUN: export LOCKSTEP_VERBOSE=1 LOCKSTEP_CACHE=%t.cache && rm -rf %t.cache
//
// RUN: env LOG=%t.log %t 2>%t.log && FileCheck %s --check-prefix=AUTO <%t.log
// AUTO: kernel sum(unsigned int*): running in the interpreter
// AUTO: kernel sum(unsigned int*): compiled by the JIT for 64x1x1 blocks
//
// RUN: env LOCKSTEP_ENGINE=jit %t recursive 2>&1 | FileCheck %s --check-prefix=JIT
// JIT: kernel sum(unsigned int*): loaded from the JIT's cache
// JIT-NEXT: kernel recursive(unsigned int*): compiled by the JIT
//
// RUN: %t 2>&1 | FileCheck %s --check-prefix=WARM --implicit-check-not=interpreter
// WARM: kernel sum(unsigned int*): loaded from the JIT's cache
//
// RUN: rm -rf %t.cache && %t leave early 2>&1 | FileCheck %s --check-prefix=EXIT
// EXIT: the program has ended while the device was busy
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

__global__ void sum(unsigned* total) {
  unsigned value = threadIdx.x;
  for (int step = 0; step < 500; ++step) value = value * value + step;
  atomicAdd(total, value == 0xffffffff ? 0 : 1);
}

__device__ __noinline__ unsigned fibonacci(unsigned n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__global__ void recursive(unsigned* cell) { *cell = fibonacci(*cell % 8); }

// Reads this program's own messages, if LOG says where they go.
bool awaitsTheJit() {
  if (getenv("LOG") == nullptr) return false;
  char text[4096] = {};
  FILE* log = fopen(getenv("LOG"), "r");
  fread(text, 1, sizeof text - 1, log);
  fclose(log);
  return strstr(text, "compiled") == nullptr;
}

int main(int count, char**) {
  unsigned* total;
  cudaMallocManaged(&total, sizeof *total);
  if (count == 3) {
    sum<<<0x7fffffff, 64>>>(total);
    usleep(20'000);
    return 0;
  }
  // Launches give the same answer before, during and after the switch.
  do {
    *total = 0;
    sum<<<256, 64>>>(total);
    if (cudaDeviceSynchronize() != cudaSuccess || *total != 256 * 64) return 1;
  } while (awaitsTheJit());
  if (count == 2) recursive<<<1, 1>>>(total);
  return cudaGetLastError() != cudaSuccess;
}
