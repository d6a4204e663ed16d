// Small things that the API reference promises.
// RUN: env CUDA_LAUNCH_BLOCKING=1 lockstep run %s
// RUN: env CUDA_LAUNCH_BLOCKING=1 lockstep run --target gfx1100 %s
#define OK(...) (assert((__VA_ARGS__) == cudaSuccess))

__managed__ int counter[2] = {5, 6};
__global__ void count() { ++counter[1]; }
void notKernel() {}

int main() {
  count<<<1, 1>>>();
  assert(counter[1] == 7);
  int copy[2];
  size_t bytes;
  OK(cudaMemcpyFromSymbol(copy, counter, sizeof copy));
  OK(cudaGetSymbolSize(&bytes, counter));
  assert(copy[0] == 5 && copy[1] == 7 && bytes == sizeof copy);

  cudaKernel_t kernel;
  OK(cudaGetKernel(&kernel, count));
  OK(cudaLaunchKernel((const void*)kernel, 1, 1, nullptr, 0, nullptr));
  assert(counter[1] == 8);
  assert(cudaLaunchKernel(notKernel, 1, 1, nullptr) == cudaErrorInvalidDeviceFunction);

  cudaFuncAttributes attributes;
  OK(cudaFuncSetAttribute(count, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
  OK(cudaFuncGetAttributes(&attributes, count));
  assert(attributes.preferredShmemCarveout == 50);

  cudaStreamAttrValue hint{.accessPolicyWindow = {.num_bytes = 64}}, read;
  OK(cudaStreamSetAttribute(nullptr, cudaStreamAttributeAccessPolicyWindow, &hint));
  OK(cudaStreamGetAttribute(nullptr, cudaStreamAttributeAccessPolicyWindow, &read));
  assert(read.accessPolicyWindow.num_bytes == 64);

  assert(cudaMemcpyPeer(counter, 0, counter + 1, 1, 4) == cudaErrorInvalidDevice);
  assert(cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleYield) ==
         cudaErrorInvalidValue);
  cudaEvent_t event;
  OK(cudaEventCreate(&event));
  assert(cudaStreamWaitEvent(nullptr, event, cudaEventWaitExternal) == cudaErrorIllegalState);
}
