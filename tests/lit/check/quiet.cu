// RUN: %expect %s --target sm_80
// RUN: %expect %s --target gfx1100
// RUN: %expect %s --target gfx1100 --wave64
// RUN: %expect %s --target sm_61
// RUN: %expect %s --target gfx1100 -O0
// RUN: lockstep build %s --target gfx1100 -o %t && lockstep check -- %t

// Correct code that a simpler checker would complain about.
#include <cooperative_groups.h>

#include "Inputs/buffers.h"

namespace cg = cooperative_groups;

__global__ void sameValue(int* out, char* bytes) {
  __shared__ int found;
  if (threadIdx.x == 0) found = 0;
  __syncthreads();
  if (threadIdx.x % 3 == 0) found = 1;
  __syncthreads();
  *out = found;
  bytes[threadIdx.x % 7] = 'x';
}

__global__ void readsBack(int* out, int* other, int n) {
  out[0] = n;
  other[threadIdx.x] = 0;
  out[1 + threadIdx.x] = out[0];
}

__global__ void ownBytes(char* bytes, short* halves) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  bytes[i] += i;
  halves[i] += bytes[i];
}

__global__ void conditionalLoad(int* out, int n) {
  __shared__ int tile[64], flag;
  if (threadIdx.x < n) tile[threadIdx.x] = 1;
  if (threadIdx.x == 0) flag = n;
  int mine = threadIdx.x == 0 ? flag : 0;
  __syncthreads();
  out[threadIdx.x] = mine + (threadIdx.x < n ? tile[threadIdx.x] + 1 : 0);
}

__device__ void atomicProduct(double* address, double factor) {
  auto* word = reinterpret_cast<unsigned long long*>(address);
  unsigned long long old = *word, assumed;
  do {
    assumed = old;
    old = atomicCAS(word, assumed, __double_as_longlong(factor * __longlong_as_double(assumed)));
  } while (assumed != old);
}

__device__ void atomicLargest(float* address, float value) {
  int old = *reinterpret_cast<int*>(address);
  while (__int_as_float(old) < value) {
    int assumed = old;
    old = atomicCAS(reinterpret_cast<int*>(address), assumed, __float_as_int(value));
    if (old == assumed) break;
  }
}

__global__ void swapLoops(double* product, float* largest, double* sum) {
  __shared__ float ofBlock;
  if (threadIdx.x == 0) ofBlock = 0;
  __syncthreads();
  atomicProduct(product, 1.5);
  atomicLargest(largest, threadIdx.x * 7 % 50);
  atomicLargest(&ofBlock, threadIdx.x);
  atomicAdd(sum, 1.0);
}

__global__ void earlyExit(int* out, int n) {
  __shared__ int tile[128];
  int t = threadIdx.x;
  if (t >= n) {
    out[t] = -1;
    return;
  }
  tile[t] = t;
  __syncthreads();
  int value = tile[n - 1 - t];
  __syncwarp();
  out[t] = value + __shfl_sync(~0u, value, 0);
}

__global__ void exitsInALoop(int* out) {
  __shared__ int sums[128];
  int t = threadIdx.x;
  sums[t] = t;
#pragma unroll 1
  for (int live = blockDim.x / 2; live != 0; live /= 2) {
    __syncthreads();
    if (t >= live) return;
    sums[t] += sums[t + live];
  }
  *out = sums[0];
}

__global__ void warpReduction(int* out) {
  __shared__ int sums[128];
  int t = threadIdx.x, value = sums[t] = t;
  __syncwarp();
  for (int step = 16; step != 0; step /= 2) {
    value += sums[t ^ step];
    __syncwarp();
    sums[t] = value;
    __syncwarp();
  }
  out[t] = value;
}

__global__ void tiles(int* out) {
  __shared__ int row[128];
  auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  row[threadIdx.x] = threadIdx.x;
  tile.sync();
  out[threadIdx.x] = row[threadIdx.x ^ 5];
}

__global__ void readThenShuffleThenWrite(int* out) {
  __shared__ int row[32];
  row[threadIdx.x] = threadIdx.x;
  __syncwarp();
  int value = row[threadIdx.x];
  for (int step = 16; step != 0; step /= 2) value += __shfl_down_sync(~0u, value, step);
  if (threadIdx.x == 0) row[5] = value;
  __syncwarp();
  out[threadIdx.x] = row[5];
}

__global__ void volatileFlag(int* data, volatile int* flags) {
  if (threadIdx.x == 0 && blockIdx.x != 0) {
    while (flags[blockIdx.x - 1] == 0) {}
    __threadfence();
  }
  __syncthreads();
  data[(threadIdx.x + blockIdx.x) % blockDim.x] += 1;
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    flags[blockIdx.x] = 1;
  }
}

__global__ void pingPong(int* data, volatile int* turn) {
  for (int round = 0; round < 3; ++round) {
    while (*turn != 2 * round + blockIdx.x) {}
    __threadfence();
    *data += round;
    __threadfence();
    *turn = *turn + 1;
  }
}

__global__ void sharedFlag(int* out) {
  __shared__ int message;
  __shared__ volatile int ready;
  if (threadIdx.x == 0) ready = 0;
  __syncthreads();
  if (threadIdx.x == 64) {
    message = 7;
    __threadfence_block();
    ready = 1;
  } else if (threadIdx.x == 0) {
    while (ready == 0) {}
    __threadfence_block();
    *out = message;
  }
}

// As in CUDA's guide: the partial results are volatile, and the last block makes no fence.
__global__ void lastBlock(volatile int* partials, unsigned* count, int* out) {
  __shared__ bool last;
  partials[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) last = atomicInc(count, gridDim.x) == gridDim.x - 1;
  __syncthreads();
  if (!last) return;
  int sum = 0;
  for (int block = 0; block < gridDim.x; ++block) sum += partials[block * blockDim.x + 63 - threadIdx.x];
  out[threadIdx.x] = sum;
  if (threadIdx.x == 0) *count = 0;
}

__global__ void lockPerBlock(int* lock, int* totals) {
  if (threadIdx.x == 0) {
    while (*static_cast<volatile int*>(lock) != 0 || atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
  }
  __syncthreads();
  totals[threadIdx.x] += blockIdx.x;
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    atomicExch(lock, 0);
  }
}

__global__ void lockPerThread(int* locks, int* bins) {
  int bin = threadIdx.x % 5;
  for (bool done = false; !done;) {
    if (atomicCAS(&locks[bin], 0, 1) == 0) {
      __threadfence();
      bins[bin] += 1;
      __threadfence();
      atomicExch(&locks[bin], 0);
      done = true;
    }
    __syncwarp(__activemask());
  }
}

__global__ void pushesOnAStack(int* head, int* next, int* values, int* out) {
  int node = 1 + blockIdx.x * blockDim.x + threadIdx.x;
  values[node] = node;
  int top = atomicAdd(head, 0), seen;
  do {
    seen = next[node] = top;
    __threadfence();
    top = atomicCAS(head, seen, node);
  } while (top != seen);
  __threadfence();
  out[node] = top != 0 ? values[top] + next[top] : 0;
}

__global__ void relaxedAtomics(int* data, int* flag) {
  if (blockIdx.x == 0) {
    *data = 1;
    __atomic_store_n(flag, 1, __ATOMIC_RELAXED);
  } else {
    data[1] = __atomic_load_n(flag, __ATOMIC_RELAXED);
  }
}

__global__ void acrossTheGrid(int* data) {
  cg::grid_group grid = cg::this_grid();
  for (int step = 1; step < 4; ++step) {
    int value = data[(grid.thread_rank() + 70 * step) % grid.size()];
    grid.sync();
    data[grid.thread_rank()] = value + 1;
    grid.sync();
  }
}

__global__ void givesUp(int* flag, int* out) {
  int tries = 0;
  while (atomicAdd(flag, 0) == 0 && ++tries < 20000) {}
  *out = tries;
}

struct Padded {
  char tag;
  double value;
  short count;
};

struct Bits {
  unsigned low : 3, high : 9;
};

__global__ void fillsMembers(Padded* records, Bits* bits) {
  records[threadIdx.x].tag = 1;
  records[threadIdx.x].value = 2;
  records[threadIdx.x].count = 3;
  bits[threadIdx.x].low = threadIdx.x;
}

__global__ void copiesPadding(const Padded* in, Padded* out, const Bits* bits, double* sums) {
  __shared__ Padded tile[32];
  tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  Padded record = tile[31 - threadIdx.x];
  record.count += 1;
  out[threadIdx.x] = record;
  sums[threadIdx.x] = record.tag + record.value + record.count + bits[threadIdx.x].low;
}

__global__ void movesGarbage(const int* in, int* out, int n) {
  int value = in[threadIdx.x];
  out[threadIdx.x] = __shfl_xor_sync(~0u, value, 1);
  for (int step = 1; step < 32; step *= 2) {
    int below = __shfl_up_sync(~0u, value, step);
    if (threadIdx.x >= step) value += below;
  }
  if (threadIdx.x < n) out[32 + threadIdx.x] = value;
}

__global__ void usesHeap(int* out) {
  int* own = new int[4];
  for (int i = 0; i < 4; ++i) own[i] = i;
  out[blockIdx.x * blockDim.x + threadIdx.x] = own[threadIdx.x % 4];
  delete[] own;
}

// The first lane with no input takes its own garbage off its sum again.
__global__ void exclusiveScan(const int* in, int* out, int n) {
  const int own = in[threadIdx.x];
  int sum = own;
  for (int step = 1; step < 32; step *= 2) {
    const int earlier = __shfl_up_sync(~0u, sum, step);
    if (threadIdx.x >= step) sum += earlier;
  }
  if (threadIdx.x <= n) out[threadIdx.x] = sum - own;
}

// Some targets have only a compare-and-swap of the whole word.
__global__ void swapsLastHalf(unsigned short* halves) { atomicCAS(&halves[2], 0, threadIdx.x); }

int main() {
  sameValue<<<3, 128>>>(zeroed(), zeroed<char>());
  readsBack<<<1, 128>>>(zeroed(), zeroed(), 5);
  ownBytes<<<3, 67>>>(zeroed<char>(), zeroed<short>());
  conditionalLoad<<<1, 64>>>(zeroed(), 40);
  swapLoops<<<2, 64>>>(zeroed<double>(), zeroed<float>(), zeroed<double>());
  swapsLastHalf<<<1, 8>>>(zeroed<unsigned short>(3));
  earlyExit<<<1, 128>>>(zeroed(), 70);
  exitsInALoop<<<1, 128>>>(zeroed());
  warpReduction<<<1, 128>>>(zeroed());
  tiles<<<1, 128>>>(zeroed());
  readThenShuffleThenWrite<<<1, 32>>>(zeroed());
  volatileFlag<<<5, 128>>>(zeroed(), zeroed());
  pingPong<<<2, 1>>>(zeroed(), zeroed());
  sharedFlag<<<1, 128>>>(zeroed());
  lastBlock<<<9, 64>>>(fresh(), zeroed<unsigned>(), fresh());
  lockPerBlock<<<6, 128>>>(zeroed(), zeroed());
  lockPerThread<<<2, 64>>>(zeroed(), zeroed());
  pushesOnAStack<<<2, 40>>>(zeroed(), fresh(), fresh(), fresh());
  relaxedAtomics<<<2, 1>>>(zeroed(), zeroed());
  int* data = zeroed();
  void* arguments[] = {&data};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(acrossTheGrid), 4, 64, arguments);
  givesUp<<<1, 1>>>(zeroed(), zeroed());

  Padded* records = fresh<Padded>();
  Bits* bits = fresh<Bits>();
  fillsMembers<<<1, 32>>>(records, bits);
  copiesPadding<<<1, 32>>>(records, fresh<Padded>(), bits, fresh<double>());
  int* partial = fresh();
  cudaMemset(partial, 0, 20 * sizeof(int));
  movesGarbage<<<1, 32>>>(partial, fresh(), 20);
  exclusiveScan<<<1, 32>>>(partial, fresh(), 20);
  usesHeap<<<2, 40>>>(fresh());
  return finish();
}
