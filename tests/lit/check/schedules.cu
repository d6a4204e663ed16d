// RUN: lockstep check %s -- last > %t.usual
// RUN: %status 1 lockstep check %s --schedules 4 --json %t.json -- last 2>&1 > %t.out | FileCheck %s --check-prefix=OUTPUT
// RUN: grep -q '"seed": ' %t.json
// RUN: grep -c last %t.out | grep -x 1
// OUTPUT: error: the output depends on the order {{.*}} gives the line "last: {{[0-9]+}}" in place of the line "last: 511" [order-dependent]
// OUTPUT-NEXT: --seed 1 repeats it

// A bug that only some holders of a lock meet. A seed repeats the whole report.
// RUN: lockstep check %s -- lock
// RUN: %status 1 lockstep check %s --schedules 4 -- lock 2>&1 | FileCheck %s --check-prefix=LOCK
// RUN: %status 1 lockstep check %s --seed 2 --json %t.1 -- lock
// RUN: %status 1 env LOCKSTEP_THREADS=3 lockstep check %s --seed 2 --json %t.2 -- lock
// RUN: diff %t.1 %t.2

// Times, and the order of lines, are no change.
// RUN: lockstep check %s --schedules 4 -- sum
// RUN: lockstep check %s --schedules 4 --target gfx1100 -- sum

// RUN: %status 1 lockstep check %s --kernel keepLast --block 32 --arg 'i32[1]' --schedules 4 --save 0=%t.csv 2>&1 | FileCheck %s --check-prefix=LONE
// RUN: grep -x 31 %t.csv
// LONE: "arg 0 has the hash
#include <chrono>

#include "Inputs/buffers.h"

__global__ void keepLast(int* last) { atomicExch(last, blockIdx.x * blockDim.x + threadIdx.x); }

__global__ void firstMustBeZero(int* tickets, int* slots) {
  // LOCK: schedules.cu:[[@LINE+2]]:{{.*}} [out-of-bounds]
  // LOCK: --seed {{[1-4]}} repeats it
  if (atomicAdd(tickets, 1) == 0) slots[blockIdx.x * blockDim.x + threadIdx.x] = 1;
}

__global__ void sum(int* total, int* arrivals) {
  atomicAdd(total, threadIdx.x);
  __threadfence();
  if (atomicAdd(arrivals, 1) == gridDim.x * blockDim.x - 1) {
    __threadfence();
    *total = -*total;
  }
  if (threadIdx.x == 0) printf("block %d\n", blockIdx.x);
}

int main(int, char** argv) {
  int *result = zeroed(), host;
  if (argv[1][1] == 'a') keepLast<<<8, 64>>>(result);
  if (argv[1][1] == 'o') firstMustBeZero<<<8, 64>>>(result, fresh(1));
  if (argv[1][1] == 'u') sum<<<8, 64>>>(result, zeroed());
  cudaMemcpy(&host, result, sizeof host, cudaMemcpyDeviceToHost);
  printf("%s: %d\n", argv[1], host);
  printf("at %lld\n", static_cast<long long>(std::chrono::steady_clock::now().time_since_epoch().count()));
}
