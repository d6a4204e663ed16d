// The program still crashes as it would, or reaches its own handler.
// RUN: %status 1 lockstep check %s -- device 2>&1 | FileCheck %s --check-prefix=DEVICE
// RUN: %status 1 lockstep check %s -- freed 2>&1 | FileCheck %s --check-prefix=FREED
// RUN: %status 139 lockstep check %s -- null 2>&1 | FileCheck %s --check-prefix=NULL
// RUN: %status 7 lockstep check %s -- handled 2>&1 | FileCheck %s --check-prefix=NULL
#include <signal.h>
#include <unistd.h>

#include "Inputs/buffers.h"

__global__ void fill(int* out) { out[threadIdx.x] = 1; }

int main(int, char** argv) {
  if (argv[1][0] == 'h') signal(SIGSEGV, [](int) { _exit(7); });
  int *device = fresh(), *managed;
  cudaMallocManaged(&managed, 128);
  fill<<<1, 32>>>(managed);
  cudaFree(managed);
  // DEVICE: host_faults.cu:[[@LINE+1]]:{{.*}} the host's write is in device memory, at offset 8 in {{.*}} [out-of-bounds]
  if (argv[1][0] == 'd') device[2] = 1;
  // FREED: host_faults.cu:[[@LINE+1]]:{{.*}} the host's read {{.*}} which was freed [use-after-free]
  if (argv[1][0] == 'f') return *static_cast<volatile int*>(managed);
  // NULL: check found nothing
  return *static_cast<volatile int*>(nullptr);
}
