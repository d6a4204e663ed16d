// RUN: %expect %s

// A spin is no deadlock while another stream, or the host, may still end it.
#include <unistd.h>

#include <thread>

#include "Inputs/buffers.h"

__global__ void await(volatile int* flag, const int* data, int* out) {
  while (*flag == 0) {}
  __threadfence_system();
  *out = *data + 1;
}

__global__ void signal(volatile int* flag, int* data) {
  *data = 1;
  __threadfence();
  *flag = 1;
}

int main() {
  cudaStream_t first, second;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  int *flag = zeroed(), *data = fresh(), *out = fresh(), *mapped;
  cudaDeviceSynchronize();
  await<<<1, 1, 0, first>>>(flag, data, out);
  signal<<<1, 1, 0, second>>>(flag, data);
  cudaStreamSynchronize(first);

  cudaMallocHost(&mapped, 2 * sizeof(int));
  mapped[0] = mapped[1] = 0;
  await<<<1, 1>>>(mapped, data, out);
  usleep(400000);
  __atomic_store_n(&mapped[0], 1, __ATOMIC_RELEASE);

  await<<<1, 1>>>(mapped + 1, data, out);
  std::thread helper([&] {
    usleep(400000);
    __atomic_store_n(&mapped[1], 1, __ATOMIC_RELEASE);
  });
  const int status = finish();
  helper.join();
  return status;
}
