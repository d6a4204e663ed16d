// Each way to order two commands, and commands that need none.
// RUN: %expect %s --target sm_80
// RUN: %expect %s --target gfx1100
#include <atomic>
#include <thread>

#include "Inputs/buffers.h"

__global__ void bump(int* data) { ++data[threadIdx.x]; }
__global__ void bumpEveryOther(char* data) { ++data[2 * threadIdx.x]; }
__global__ void read(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x]; }
__global__ void count(int* total) { atomicAdd(total, 1); }
__global__ void raise(int* flag) { *flag = 1; }
__global__ void publish(int* result, volatile int* isReady) {
  *result = 42;
  __threadfence_system();
  *isReady = 1;
}

int main() {
  cudaStream_t a, b, blocking;
  cudaStreamCreateWithFlags(&a, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&b, cudaStreamNonBlocking);
  cudaStreamCreate(&blocking);
  cudaEvent_t event;
  cudaEventCreate(&event);
  int *x = zeroed(), *y = zeroed();
  const auto between = [&](auto order) {
    cudaDeviceSynchronize();
    bump<<<1, 32, 0, a>>>(x);
    order();
    bump<<<1, 32, 0, b>>>(x);
  };
  between([&] { cudaStreamSynchronize(a); });
  between([&] { cudaEventRecord(event, a), cudaStreamWaitEvent(b, event); });
  between([&] { cudaEventRecord(event, a), cudaEventSynchronize(event); });
  between([&] {
    while (cudaStreamQuery(a) != cudaSuccess) {}
  });
  between([&] {
    cudaEventRecord(event, a);
    while (cudaEventQuery(event) != cudaSuccess) {}
  });
  between([&] { std::thread([&] { cudaStreamSynchronize(a); }).join(); });
  between([&] { cudaFree(fresh()); });
  between([&] {
    int host;
    cudaMemcpyAsync(&host, y, sizeof host, cudaMemcpyDeviceToHost, a);
  });
  between([&] {
    std::atomic<bool> isDone = false;
    cudaLaunchHostFunc(a, [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; }, &isDone);
    while (!isDone) {}
  });
  cudaDeviceSynchronize();

  bump<<<1, 32, 0, blocking>>>(x);
  bump<<<1, 32>>>(x);
  bump<<<1, 32, 0, blocking>>>(x);
  cudaDeviceSynchronize();

  for (int half = 0; half < 2; ++half) {
    cudaStream_t stream = half == 0 ? a : b;
    read<<<1, 32, 0, stream>>>(x, y + 32 * half);
    bumpEveryOther<<<1, 32, 0, stream>>>(reinterpret_cast<char*>(y + 64) + half);
    count<<<1, 32, 0, stream>>>(y + 100);
    raise<<<1, 1, 0, stream>>>(y + 101);
  }

  int* mapped;
  cudaMallocHost(&mapped, 2 * sizeof(int));
  mapped[1] = 0;
  publish<<<1, 1, 0, a>>>(mapped, mapped + 1);
  while (__atomic_load_n(mapped + 1, __ATOMIC_ACQUIRE) == 0) {}
  return mapped[0] != 42 || finish();
}
