// CCCL's own idioms are suppressed, but a user's mistake that shows inside it is.
//
// RUN: %status 1 lockstep check --target sm_80 %s 2>&1 | FileCheck %s --implicit-check-not=error:
#include <thrust/execution_policy.h>
#include <thrust/set_operations.h>
#include <thrust/unique.h>

#include <numeric>
#include <vector>

#include "Inputs/buffers.h"

int main() {
  constexpr int kCount = 6000;
  std::vector<int> rising(kCount);
  std::iota(rising.begin(), rising.end(), 0);
  rising[5] = 4;
  int* keys = fresh(kCount);
  cudaMemcpy(keys, rising.data(), kCount * sizeof(int), cudaMemcpyHostToDevice);

  // This one reads past its tile of shared memory.
  thrust::set_intersection(thrust::device, keys, keys + kCount, keys, keys + kCount, fresh(kCount));
  // Here the second block writes over the first one's input.
  thrust::unique(thrust::device, keys, keys + kCount);

  // CHECK: error: 4-byte read of uninitialised memory at offset 36 in the 40-byte allocation
  // CHECK: check found 1 problem; suppressions hid
  int* unfinished = fresh(10);
  cudaMemset(unfinished, 0, 9 * sizeof(int));
  thrust::unique(thrust::device, unfinished, unfinished + 10);
}
