// RUN: lockstep run %s --engine interpreter | grep -x ok
// RUN: lockstep run %s --engine jit-only | grep -x ok

// Three nested loops whose trip counts, breaks, continues and early returns all differ by lane,
// followed by a shuffle that needs every lane back.
#include <cstdio>

constexpr int N = 256;

__host__ __device__ unsigned walk(unsigned id) {
  unsigned h = id * 2654435761u + 1;
  for (unsigned i = 0; i < id % 11; ++i) {
    if ((id + i) % 4 == 0) continue;
    unsigned j = 0;
    while (true) {
      h = h * 1664525u + 1013904223u;
      if (++j > (id ^ i) % 7) break;
      if (h >> 30 == 0) continue;
      unsigned k = h >> 29;
      do {
        h ^= (h >> 7) + k;
        if (h % 61 == 0) return h + 1000 * i + j;
        if (h % 5 == 0) break;
      } while (--k);
      h += k;
    }
    if (h % 13 == 0) break;
    h += j;
  }
  return ~h;
}

__global__ void run(unsigned* out) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned h = walk(id);
  h += 3 * __shfl_xor_sync(~0u, h, 1);
  for (unsigned i = 0; i < 4; ++i) {
    if (i > id % 5) return;
    out[id] += h + i;
  }
  out[id] ^= 0xff;
}

int main() {
  unsigned *out, got[N];
  cudaMalloc(&out, sizeof got);
  cudaMemset(out, 0, sizeof got);
  run<<<N / 64, 64>>>(out);
  cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
  for (unsigned id = 0; id < N; ++id) {
    unsigned trips = id % 5 < 3 ? id % 5 + 1 : 4;
    unsigned want = trips * (walk(id) + 3 * walk(id ^ 1)) + trips * (trips - 1) / 2;
    if (trips == 4) want ^= 0xff;
    if (got[id] != want) return printf("thread %u: got %u, want %u\n", id, got[id], want), 1;
  }
  puts("ok");
}
