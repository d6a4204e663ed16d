// RUN: lockstep run %s --engine interpreter | grep -x ok
// RUN: lockstep run %s --engine jit-only | grep -x ok

// Independent thread scheduling: lanes of one warp contend for a spin lock, then pass a turn from
// the last lane to the first. Either hangs if a spinning lane can starve the rest of its warp.
#include <cstdio>

constexpr int THREADS = 64, BLOCKS = 2, ROUNDS = 3;

struct State {
  unsigned lock, entries, sum, relay[BLOCKS];
};

__global__ void contend(State* s) {
  for (int round = 0; round < ROUNDS; ++round) {
    while (atomicCAS(&s->lock, 0, 1) != 0) {
    }
    __threadfence();
    s->entries += 1;
    s->sum += threadIdx.x;
    __threadfence();
    atomicExch(&s->lock, 0);
  }
}

__global__ void relay(State* s) {
  __shared__ unsigned turn, hash;
  if (threadIdx.x == 0) turn = THREADS - 1, hash = blockIdx.x;
  __syncthreads();
  while (atomicAdd(&turn, 0) != threadIdx.x) {
  }
  __threadfence_block();
  hash = hash * 31 + threadIdx.x;
  __threadfence_block();
  atomicSub(&turn, 1);
  __syncthreads();
  if (threadIdx.x == 0) s->relay[blockIdx.x] = hash;
}

int main() {
  State got, *s;
  cudaMalloc(&s, sizeof got);
  cudaMemset(s, 0, sizeof got);
  contend<<<BLOCKS, THREADS>>>(s);
  relay<<<BLOCKS, THREADS>>>(s);
  cudaMemcpy(&got, s, sizeof got, cudaMemcpyDeviceToHost);
  unsigned entries = BLOCKS * THREADS * ROUNDS;
  if (got.lock || got.entries != entries || got.sum != entries * (THREADS - 1) / 2)
    return printf("lock %u, entries %u of %u, sum %u\n", got.lock, got.entries, entries, got.sum),
           1;
  for (unsigned b = 0; b < BLOCKS; ++b) {
    unsigned want = b;
    for (int t = THREADS - 1; t >= 0; --t) want = want * 31 + t;
    if (got.relay[b] != want)
      return printf("relay %u: got %u, want %u\n", b, got.relay[b], want), 1;
  }
  puts("ok");
}
