// A launch that passes its trial is never checked in full, so a trial must doubt all that the full
// check would report. Random patterns of accesses must give the same report, and the same memory,
// on three cores as with a kernel that cannot go on trial, because it calls free.
// RUN: %status 1 env LOCKSTEP_THREADS=3 lockstep check %s --json %t.1 > %t.1.out
// RUN: %status 1 lockstep check %s -DNO_TRIAL --json %t.2 > %t.2.out
// RUN: diff %t.1.out %t.2.out
// RUN: grep -E '"(count|kind|line)"' %t.1 > %t.1.counts
// RUN: grep -E '"(count|kind|line)"' %t.2 | diff - %t.1.counts
#include <random>
#include <vector>

#include "Inputs/buffers.h"

enum Action { kRead, kWrite, kWriteOne, kAdd, kWideRead, kBarrier, kWarpSync, kHalfWarpSync };

struct Step {
  Action action;
  bool isShared;
  unsigned every, divisor, stride, flip, offset, perBlock;
};
struct Steps {
  Step all[5];
};

constexpr unsigned kWords = 1024;

template <class Word>
__device__ void act(const Step& step, Word* memory, unsigned index, unsigned& sum) {
  if (step.action == kRead) sum += memory[index];
  if (step.action == kWrite) memory[index] = threadIdx.x + 2;
  if (step.action == kWriteOne) memory[index] = 1;
  if (step.action == kWideRead) sum += reinterpret_cast<unsigned long long*>(memory)[index * sizeof(Word) / 8];
  if constexpr (sizeof(Word) == 4) {
    if (step.action == kAdd) atomicAdd(&memory[index], 1);
  }
}

template <class Word>
__global__ void perform(const Steps* steps, Word* global, unsigned* sums) {
  alignas(8) __shared__ Word shared[kWords];
  for (unsigned index = threadIdx.x; index < kWords; index += blockDim.x) shared[index] = 0;
  __syncthreads();
  unsigned sum = 0;
  for (const Step& step : steps->all) {
    if (step.action == kBarrier) __syncthreads();
    if (step.action == kWarpSync) __syncwarp();
    if (step.action == kHalfWarpSync) __syncwarp(0xffffU << (threadIdx.x & 16));
    if (threadIdx.x % step.every != 0) continue;
    const unsigned index = (threadIdx.x ^ step.flip) / step.divisor * step.stride + step.offset;
    step.isShared ? act(step, shared, index, sum) : act(step, global, index + blockIdx.x * step.perBlock, sum);
  }
  sums[blockIdx.x * blockDim.x + threadIdx.x] = sum;
#ifdef NO_TRIAL
  if (sums == nullptr) free(global);
#endif
}

int main() {
  std::mt19937 random(1);
  const auto rarely = [&](unsigned usual, std::vector<unsigned> others) {
    return random() % 6 != 0 ? usual : others[random() % others.size()];
  };
  for (int round = 0; round < 600; ++round) {
    Steps steps;
    const bool isShared = random() % 2 == 0;
    for (Step& step : steps.all) {
      step = {Action(random() % 8),    isShared,
              rarely(1, {2, 32, 64}),  rarely(1, {2, 32, 64}),
              rarely(1, {2, 3}),       rarely(0, {1, 16, 32}),
              rarely(0, {1, 64, 200}), rarely(256, {0, 64})};
    }
    Steps* onDevice = fresh<Steps>(1);
    cudaMemcpy(onDevice, &steps, sizeof steps, cudaMemcpyHostToDevice);
    unsigned* memory = zeroed<unsigned>(2 * kWords);
    round % 3 != 0 ? perform<<<3, 64>>>(onDevice, memory, memory + kWords)
                   : perform<<<3, 64>>>(onDevice, reinterpret_cast<unsigned short*>(memory), memory + kWords);
    std::vector<unsigned> results(2 * kWords);
    cudaMemcpy(results.data(), memory, 4 * results.size(), cudaMemcpyDeviceToHost);
    unsigned hash = 0;
    for (const unsigned word : results) hash = hash * 31 + word;
    printf("%d %x\n", round, hash);
    // A kernel that has failed a trial would skip the next ones.
    cudaDeviceReset();
  }
}
