// printf and the device heap.
//
// RUN: lockstep run %s 2>%t.err | FileCheck %s
// RUN: FileCheck %s --check-prefix=LOST <%t.err
// RUN: lockstep run %s --target gfx1100 2>%t.err | FileCheck %s
// RUN: grep "newest text is lost" %t.err
#include <cstdio>

__global__ void formats(const char* text) {
  printf("%d %lld %c %5.2f %s %-4s| %#x %%\n", -1, 1LL << 40, 'c', 2.5f, "literal", text, 255u);
}

__global__ void flood() { printf("%d\n", threadIdx.x); }

// The compiler may remove a malloc whose result goes nowhere.
__device__ void* volatile another;

__device__ const char* tryAnother() {
  another = malloc(600 << 10);
  return another == nullptr ? "null" : "made";
}

__global__ void allocate(int** kept) {
  *kept = static_cast<int*>(malloc(600 << 10));
  **kept = 7;
  printf("second allocation: %s\n", tryAnother());
}

__global__ void release(int** kept) {
  const int value = **kept;
  free(*kept);
  printf("kept %d; after free: %s\n", value, tryAnother());
}

int main() {
  cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 4096);
  cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1 << 20);
  char* text;
  cudaMallocManaged(&text, 8);
  text[0] = 'h', text[1] = 'i', text[2] = 0;

  // CHECK: the host comes first
  // CHECK-NEXT: -1 1099511627776 c  2.50 literal hi  | 0xff %
  formats<<<1, 1>>>(text);
  puts("the host comes first");
  cudaDeviceSynchronize();

  // CHECK-NEXT: second allocation: null
  // CHECK-NEXT: kept 7; after free: made
  int** kept = reinterpret_cast<int**>(text);
  allocate<<<1, 1>>>(kept);
  release<<<1, 1>>>(kept);
  cudaDeviceSynchronize();

  // CHECK-NEXT: too late: cudaErrorInvalidValue
  printf("too late: %s\n", cudaGetErrorName(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 2 << 20)));

  // LOST: kernel flood() printed more than 4096 bytes
  flood<<<4, 1024>>>();
  return cudaDeviceSynchronize();
}
