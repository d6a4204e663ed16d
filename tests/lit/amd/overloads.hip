// A template that takes a kernel reaches the C function of its name, however the kernel is given.
// RUN: %everywhere %s | grep -cx '3 launches' | grep -x 3
#include <hip/hip_runtime.h>

__global__ void count(int* total) { ++*total; }

int main() {
  int* total;
  hipMallocManaged(&total, sizeof(int));
  *total = 0;
  void* arguments[] = {&total};
  hipLaunchCooperativeKernel(count, 1, 1, arguments, 0, nullptr);
  hipLaunchCooperativeKernel((void*)count, 1, 1, arguments, size_t{0}, nullptr);
  hipLaunchKernel((void*)count, 1, 1, arguments, 0, nullptr);
  hipDeviceSynchronize();
  printf("%d launches\n", *total);
}
