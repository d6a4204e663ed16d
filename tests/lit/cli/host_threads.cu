// Many host threads use CUDA at once, and one of them ends the program while the JIT is at work.
//
// RUN: lockstep build %s -o %t
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=error
// CHECK: 0 wrong
//
// RUN: for wait in 5 20 40 80; do rm -rf %t.cache; \
// RUN:   LOCKSTEP_CACHE=%t.cache LOCKSTEP_ENGINE=jit %status 7 %t $wait || exit 1; done
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

__global__ void add(int* data, int amount) { data[threadIdx.x] += amount; }

std::atomic<int> wrong;

void work(int id) {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  for (int round = 0; round < 50; ++round) {
    int* data;
    int first = round;
    cudaMalloc(&data, 64 * sizeof(int));
    cudaMemcpyAsync(data, &first, sizeof first, cudaMemcpyHostToDevice, stream);
    add<<<1, 64, 0, stream>>>(data, id);
    cudaMemcpy(&first, data, sizeof first, cudaMemcpyDeviceToHost);
    cudaFree(data);
    wrong += first != round + id || cudaGetLastError() != cudaSuccess;
  }
  cudaStreamDestroy(stream);
}

// Each shape of block is compiled anew.
void keepCompiling(int* data) {
  for (int threads = 1; threads <= 1024; ++threads) add<<<1, threads>>>(data, 1);
}

int main(int count, char** words) {
  if (count > 1) {
    int* data;
    cudaMalloc(&data, 1024 * sizeof(int));
    std::thread(keepCompiling, data).detach();
    std::thread([&] { usleep(1000 * atoi(words[1])), exit(7); }).join();
  }
  std::vector<std::thread> threads;
  for (int id = 0; id < 32; ++id) threads.emplace_back(work, id);
  for (std::thread& thread : threads) thread.join();
  printf("%d wrong\n", wrong.load());
}
