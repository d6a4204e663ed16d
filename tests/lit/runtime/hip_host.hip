// The calls that HIP has and the CUDA runtime lacks.
// RUN: lockstep run --target gfx1100 %s
#include <hip/hip_ext.h>

#include <string>

#define OK(...) (assert((__VA_ARGS__) == hipSuccess))

__managed__ int total = 1;
__global__ void add(int* cell, int amount) { total += * cell += amount; }

int valueAt(const void* cell) {
  int value;
  OK(hipMemcpy(&value, cell, sizeof value, hipMemcpyDeviceToHost));
  return value;
}

void contexts() {
  hipCtx_t own, found;
  int* cell;
  OK(hipCtxCreate(&own, 0, 0));
  OK(hipCtxGetCurrent(&found));
  assert(found == own);
  OK(hipMalloc(&cell, 4));
  OK(hipPointerGetAttribute(&found, HIP_POINTER_ATTRIBUTE_CONTEXT, cell));
  assert(found == own);
  OK(hipCtxSynchronize());
  OK(hipCtxDestroy(own));
  assert(hipFree(cell) == hipErrorInvalidValue);
}

void mappings() {
  hipMemAllocationProp properties{.type = hipMemAllocationTypePinned};
  properties.location = {hipMemLocationTypeDevice, 0};
  const hipMemAccessDesc access{properties.location, hipMemAccessFlagsProtReadWrite};
  hipMemGenericAllocationHandle_t memory;
  size_t bytes;
  void* range;
  int supported;
  OK(hipDeviceGetAttribute(&supported, hipDeviceAttributeVirtualMemoryManagementSupported, 0));
  assert(supported);
  OK(hipMemGetAllocationGranularity(&bytes, &properties, hipMemAllocationGranularityMinimum));
  OK(hipMemCreate(&memory, bytes, &properties, 0));
  OK(hipMemAddressReserve(&range, bytes, 0, nullptr, 0));
  OK(hipMemMap(range, bytes, 0, memory, 0));
  OK(hipMemSetAccess(range, bytes, &access, 1));
  OK(hipMemset(range, 0, 4));
  add<<<1, 1>>>(static_cast<int*>(range), 5);
  assert(valueAt(range) == 5);
  OK(hipMemUnmap(range, bytes));
  OK(hipMemRelease(memory));
  OK(hipMemAddressFree(range, bytes));
}

void signals() {
  hipStream_t waiting, writing;
  hipEvent_t start, stop;
  void* flag;
  int* cell;
  float milliseconds;
  OK(hipStreamCreate(&waiting));
  OK(hipStreamCreate(&writing));
  OK(hipEventCreate(&start));
  OK(hipEventCreateWithFlags(&stop, hipEventReleaseToSystem));
  OK(hipExtMallocWithFlags(&flag, 8, hipMallocSignalMemory));
  OK(hipHostMalloc(&cell, 4, hipHostMallocMapped));
  *cell = 0;
  OK(hipMemsetD32(flag, 1, 1));
  OK(hipStreamWaitValue32(waiting, flag, 3, hipStreamWaitValueAnd, 2));
  hipExtLaunchKernelGGL(add, 1, 1, 0, waiting, start, stop, 0, cell, 7);
  assert(hipEventElapsedTime(&milliseconds, start, stop) == hipErrorNotReady);
  OK(hipStreamWriteValue32(writing, flag, 2, 0));
  OK(hipEventSynchronize(stop));
  assert(*cell == 7);

  hipPointerAttribute_t attributes;
  OK(hipPointerGetAttributes(&attributes, cell));
  assert(attributes.type == hipMemoryTypeHost && attributes.allocationFlags == hipHostMallocMapped);
  OK(hipPointerGetAttributes(&attributes, &total));
  assert(attributes.isManaged);
  OK(hipMemAdvise(&total, 4, hipMemAdviseSetCoarseGrain, 0));
}

int main() {
  OK(hipDeviceReset());
  contexts();
  mappings();
  signals();
  assert(total == 1 + 5 + 7);

  hipDeviceProp_t properties;
  OK(hipGetDeviceProperties(&properties, 0));
  assert(properties.arch.hasDoubles && !properties.arch.hasDynamicParallelism);
  assert(properties.maxSharedMemoryPerMultiProcessor >= properties.sharedMemPerBlock);
  assert(hipGetErrorName(hipErrorOutOfMemory) == std::string("hipErrorOutOfMemory"));
  assert(hipGetErrorName(hipErrorInvalidValue) == std::string("hipErrorInvalidValue"));
}
