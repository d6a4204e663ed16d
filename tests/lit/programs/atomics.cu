// RUN: lockstep run %s --engine interpreter | grep -x ok
// RUN: lockstep run %s --engine jit-only | grep -x ok

// Every kind of atomic under full contention, on global and on shared memory. Only outcomes that
// do not depend on the order are checked; the floating-point sums are exact.
#include <algorithm>
#include <cstdio>
#include <cstring>

using u64 = unsigned long long;
constexpr int THREADS = 100, BLOCKS = 6;

struct Cells {
  int add = 0, sub = 0, min = 0, max = -2147483647;
  unsigned umin = ~0u, umax = 0, all = ~0u, any = 0, parity = 0, inc = 0, dec = 0;
  unsigned product = 1, swapped = 0, swappedOut = 0, ticket = 0, winner = 0, winners = 0;
  unsigned short halves[2] = {0, 0};
  float addF = 0;
  double addD = 0;
  u64 add64 = 0, umax64 = 0, parity64 = 0, product64 = 1, ticketSquares = 0;
  long long min64 = 0;
};

__host__ __device__ unsigned word(int i) { return (i + 1) * 2654435761u; }
__host__ __device__ u64 wide(int i) { return (i + 1) * 0x9e3779b97f4a7c15ull; }

template <class T, class F>
__device__ void casLoop(T* p, F update) {
  for (T guess = 0, seen; (seen = atomicCAS(p, guess, T(update(guess)))) != guess;) guess = seen;
}

__device__ __forceinline__ void hammer(Cells* c, int i) {
  unsigned w = word(i);
  atomicAdd(&c->add, i - 50);
  atomicSub(&c->sub, i);
  atomicMin(&c->min, int(w));
  atomicMax(&c->max, int(w));
  atomicMin(&c->umin, w);
  atomicMax(&c->umax, w);
  atomicAnd(&c->all, w | 0x80402010);
  atomicOr(&c->any, w & 0x0f0f0f0f);
  atomicXor(&c->parity, w);
  atomicInc(&c->inc, 16);
  atomicDec(&c->dec, 22);
  atomicAdd(&c->addF, 0.25f * i);
  atomicAdd(&c->addD, w + 0.5);
  atomicAdd(&c->add64, wide(i));
  atomicMax(&c->umax64, wide(i));
  atomicMin(&c->min64, (long long)wide(i));
  atomicXor(&c->parity64, wide(i));
  atomicAdd(&c->swappedOut, atomicExch(&c->swapped, w));
  u64 ticket = atomicAdd(&c->ticket, 1);
  atomicAdd(&c->ticketSquares, ticket * ticket);
  if (atomicCAS(&c->winner, 0, i + 1) == 0) atomicAdd(&c->winners, 1);
  casLoop(&c->product, [&](unsigned x) { return x * (w | 1); });
  casLoop(&c->product64, [&](u64 x) { return x * (wide(i) | 1); });
  casLoop(&c->halves[i % 2], [&](unsigned short x) { return x + (w >> 16); });
}

// cells[0] is hit by the whole grid; cells[1 + b] receives block b's shared copy.
__global__ void run(Cells* cells) {
  __shared__ u64 storage[sizeof(Cells) / 8];
  Cells *shared = reinterpret_cast<Cells*>(storage), *mine = cells + 1 + blockIdx.x;
  if (threadIdx.x == 0) memcpy(shared, mine, sizeof(Cells));
  __syncthreads();
  int i = blockIdx.x * THREADS + threadIdx.x;
  hammer(cells, i);
  hammer(shared, i);
  __syncthreads();
  if (threadIdx.x == 0) memcpy(mine, shared, sizeof(Cells));
}

bool matches(Cells got, int first, unsigned n) {
  Cells c;
  for (unsigned k = 0; k < n; ++k) {
    int i = first + k;
    unsigned w = word(i);
    c.add += i - 50, c.sub -= i, c.addF += 0.25f * i, c.addD += w + 0.5, c.add64 += wide(i);
    c.min = std::min(c.min, int(w)), c.max = std::max(c.max, int(w));
    c.umin = std::min(c.umin, w), c.umax = std::max(c.umax, w);
    c.umax64 = std::max(c.umax64, wide(i)), c.min64 = std::min(c.min64, (long long)wide(i));
    c.all &= w | 0x80402010, c.any |= w & 0x0f0f0f0f, c.parity ^= w, c.parity64 ^= wide(i);
    c.product *= w | 1, c.product64 *= wide(i) | 1, c.halves[i % 2] += w >> 16;
    c.swapped += w, c.ticketSquares += k * k;
  }
  c.inc = n % 17, c.dec = (23 - n % 23) % 23, c.ticket = n, c.winners = 1;
  got.swapped += got.swappedOut;  // Each value was either swapped out again or is still there.
#define SAME(f)    \
  (got.f == c.f || \
   (printf("%u threads: " #f " is %.17g, want %.17g\n", n, 1. * got.f, 1. * c.f), false))
  return SAME(add) && SAME(sub) && SAME(min) && SAME(max) && SAME(umin) && SAME(umax) &&
         SAME(all) && SAME(any) && SAME(parity) && SAME(inc) && SAME(dec) && SAME(addF) &&
         SAME(addD) && SAME(add64) && SAME(umax64) && SAME(min64) && SAME(parity64) &&
         SAME(swapped) && SAME(ticket) && SAME(ticketSquares) && SAME(winners) && SAME(product) &&
         SAME(product64) && SAME(halves[0]) && SAME(halves[1]);
}

int main() {
  Cells host[1 + BLOCKS], *cells;
  cudaMalloc(&cells, sizeof host);
  cudaMemcpy(cells, host, sizeof host, cudaMemcpyHostToDevice);
  run<<<BLOCKS, THREADS>>>(cells);
  cudaMemcpy(host, cells, sizeof host, cudaMemcpyDeviceToHost);
  if (!matches(host[0], 0, BLOCKS * THREADS)) return 1;
  for (int b = 0; b < BLOCKS; ++b)
    if (!matches(host[1 + b], b * THREADS, THREADS)) return 1;
  puts("ok");
}
