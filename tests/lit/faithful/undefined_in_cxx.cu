// What C++ leaves undefined has the result that the programming guide or nvcc's PTX gives it.
// RUN: %everywhere %s -w
#include <cooperative_groups.h>

#include <climits>

#include "lanes.h"

namespace cg = cooperative_groups;

__device__ int broadcast(int value) { return __shfl_sync(~0U, value, 0); }

__global__ void reserve(int* counters) {
  int first, second;
  if (threadIdx.x % 32 == 0) first = atomicAdd(counters, 32);
  counters[2] = broadcast(first) % 32;
  const auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  if (tile.thread_rank() == 0) second = atomicAdd(counters + 1, 1);
  counters[3] = tile.shfl(second, 0) / 4;
}

__global__ void convert(int* out, float large) {
  float infinity = INFINITY, negative = -1;
  out[0] = infinity;
  out[1] = unsigned(negative);
  out[2] = -large * 1e9F;
  const unsigned char byte = large;
  out[3] = byte;
}

__global__ void guardAfterUse(int* out, int divisor, const int* absent, const bool* flags) {
  const int quotient = 7 / divisor;
  out[0] = divisor == 0 ? 5 : quotient;
  const int& reference = *absent;
  const int* address = &reference;
  out[1] = address == nullptr;
  for (int i = 0; i < 4; ++i) out[2] += flags[i] ? 1 : 0;
}

template <class T, int kBits>
__global__ void constants(int* out) {
  out[0] = T(-INFINITY);
  out[1] = static_cast<unsigned char>(300.F);
  out[2] = (1U << kBits) - 1;
  out[3] = -8 >> kBits;
  out[4] = INT_MIN / (kBits - 33);
  out[5] = 7 / (kBits - 32);
  out[6] = 7 % (kBits - 32);
}

// The host's code wraps.
BOTH int overflow(unsigned thread) {
  int hash = thread + 1;
  for (int i = 0; i < 9; ++i) hash = hash * 1103515245 + 12345;
  return hash < 0 ? -1 : hash % 100;
}

int main() {
  int* out = managed<int>({});
  reserve<<<1, 64>>>(out);
  assert(outcome() == cudaSuccess && out[0] == 64 && out[1] == 4 && out[2] == 0 && out[3] == 0);

  convert<<<1, 1>>>(out, 300);
  assert(outcome() == cudaSuccess && out[0] == INT_MAX && out[1] == 0 && out[2] == INT_MIN);
  assert(out[3] == 300 % 256);

  constants<int, 32><<<1, 1>>>(out);
  const int wanted[] = {INT_MIN, 44, -1, -1, INT_MIN};
  assert(outcome() == cudaSuccess && memcmp(out, wanted, sizeof wanted) == 0);
#ifdef __LOCKSTEP__
  // nvcc stores nothing for a constant divisor of zero. Here it is as for a variable.
  assert(out[5] == -1 && out[6] == 7);
#endif

  bool* flags = managed<bool>({});
  memset(flags, 0xff, 4);
  guardAfterUse<<<1, 1>>>(out = managed<int>({}), 0, nullptr, flags);
  assert(outcome() == cudaSuccess && out[0] == 5 && out[1] == 1 && out[2] == 4);
  assert(differencesFromHost<overflow>() == 0);
}
