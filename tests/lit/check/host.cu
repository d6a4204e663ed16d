// The host's accesses to memory that it shares with the device.
// RUN: %expect %s --target sm_80
// RUN: %expect %s --target gfx1100
// RUN: %expect %s -O2
// RUN: lockstep run %s | FileCheck %s
// CHECK: SIGSEGV has no handler
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "Inputs/buffers.h"

__global__ void fill(int* out) { out[threadIdx.x] = threadIdx.x; }
__global__ void sum(const int* in, int* out) { atomicAdd(out, in[threadIdx.x]); }
__global__ void sumUnwritten(const int* in, int* out) {
  atomicAdd(out, in[threadIdx.x]);  // BUG: uninitialized
}

template <class T = int>
T* managed(size_t count = 32) {
  T* memory;
  cudaMallocManaged(&memory, count * sizeof(T));
  return memory;
}

volatile int sink;

int main() {
  int *early = managed(), *input = managed(), *total = zeroed(), *pinned;
  fill<<<1, 32>>>(early);
  sink = early[3];  // BUG: race
  cudaDeviceSynchronize();
  sink = early[3];

  for (int index = 0; index < 32; ++index) input[index] = index;
  sum<<<1, 32>>>(input, total);
  sink = input[0];
  input[1] = 0;  // BUG: race
  cudaDeviceSynchronize();

  cudaMallocHost(&pinned, 512);
  cudaMemcpyAsync(pinned, total, 512, cudaMemcpyDeviceToHost);
  sink = pinned[0];  // BUG: race
  cudaDeviceSynchronize();

  // The other half of a buffer is the host's, for system calls too.
  cudaMemcpyAsync(pinned, total, 128, cudaMemcpyDeviceToHost);
  pinned[32] = 1;
  if (read(open("/dev/zero", O_RDONLY), pinned + 64, 128) != 128) return 2;
  int* halves = managed(64);
  fill<<<1, 32>>>(halves);
  halves[32] = 1;
  cudaDeviceSynchronize();

  sumUnwritten<<<1, 32>>>(managed(), total);

  struct sigaction action;
  sigaction(SIGSEGV, nullptr, &action);
  if (action.sa_handler == SIG_DFL) puts("SIGSEGV has no handler");
  return finish();
}
