// RUN: %expect %s --target sm_80
// RUN: %expect %s --target gfx1100
// RUN: %expect %s --target gfx1100 --wave64

#include "Inputs/buffers.h"

__global__ void readAfterWrite(int* out) {
  __shared__ int tile[128];
  tile[threadIdx.x] = 0;
  __syncthreads();
  tile[threadIdx.x] = threadIdx.x;             // BUG: race
  out[threadIdx.x] = tile[127 - threadIdx.x];  // BUG: race
}

__global__ void writeAfterRead(int* out, int steps) {
  __shared__ int cells[130];
  int t = threadIdx.x;
  cells[t + 1] = t;
  if (t < 2) cells[t * 129] = 0;
  for (int step = 0; step < steps; ++step) {
    __syncthreads();
    int left = cells[t];          // BUG: race
    int right = cells[t + 2];     // BUG: race
    cells[t + 1] = left + right;  // BUG: race
  }
}

// Only the loop needs the value, so a compiler would move the read there and forget its line.
__global__ void readForALoop(int* out, int count) {
  __shared__ int scale;
  if (threadIdx.x == 0) scale = 2;
  __syncthreads();
  int factor = scale;  // BUG: race
  for (int i = threadIdx.x; i < count; i += blockDim.x) out[i] *= factor;
  if (threadIdx.x == 0) scale = 3;  // BUG: race
  __syncthreads();
  if (threadIdx.x == 0) *out = scale;
}

__global__ void withinAWarp(int* out) {
  __shared__ int row[32];
  row[threadIdx.x] = 0;
  __syncwarp();
  row[threadIdx.x] = threadIdx.x;           // BUG: race
  out[threadIdx.x] = row[threadIdx.x ^ 1];  // BUG: race
}

__global__ void syncwarpAcrossWarps(int* out) {
  __shared__ int row[128];
  row[threadIdx.x] = 0;
  __syncthreads();
  row[threadIdx.x] = threadIdx.x;  // BUG: race
  __syncwarp();
  out[threadIdx.x] = row[threadIdx.x ^ 32];  // BUG: race
}

__global__ void syncwarpOfHalves(int* out) {
  __shared__ int row[32];
  row[threadIdx.x] = 0;
  __syncwarp();
  row[threadIdx.x] = threadIdx.x;  // BUG: race
  __syncwarp(threadIdx.x < 16 ? 0xffff : 0xffff0000);
  out[threadIdx.x] = row[threadIdx.x ^ 16];  // BUG: race
}

__global__ void shuffleIsNoFence(int* out) {
  __shared__ int row[32];
  row[threadIdx.x] = 0;
  __syncwarp();
  row[threadIdx.x] = 1 + threadIdx.x;  // BUG: race
  int partner = __shfl_xor_sync(~0u, threadIdx.x, 1);
  out[threadIdx.x] = row[partner];  // BUG: race
}

__global__ void volatileReduction(int* out) {
  __shared__ int storage[64];
  volatile int* sums = storage;
  sums[threadIdx.x] = sums[threadIdx.x + 32] = threadIdx.x;
  __syncthreads();
  for (int step = 16; step != 0; step /= 2) sums[threadIdx.x] += sums[threadIdx.x + step];  // BUG: race
  out[threadIdx.x] = sums[threadIdx.x];
}

__global__ void lanesCollide(int* out) {
  out[threadIdx.x / 2] = threadIdx.x;  // BUG: race
}

__global__ void blocksCollide(int* out) {
  out[threadIdx.x] = blockIdx.x;  // BUG: race
}

__global__ void lostUpdate(int* total) {
  if (threadIdx.x == 0) *total += 1;  // BUG: race
}

__global__ void laterBlockWrites(int* data, int* out) {
  if (blockIdx.x + 1 < gridDim.x) out[blockIdx.x] = data[7];  // BUG: race
  if (blockIdx.x + 1 == gridDim.x) data[7] = 1;               // BUG: race
}

__global__ void neighbouringBytes(char* bytes) {
  bytes[threadIdx.x] = threadIdx.x;                            // BUG: race
  if (threadIdx.x == 0) bytes[1000] = bytes[67 + bytes[999]];  // BUG: race
}

__global__ void atomicAgainstPlain(int* out) {
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  atomicAdd(&count, 1);                // BUG: race
  if (threadIdx.x == 0) *out = count;  // BUG: race
}

__global__ void resetAgainstAtomics(int* total) {
  if (blockIdx.x == 0 && threadIdx.x == 0) *total = 0;  // BUG: race
  __syncthreads();
  atomicAdd(total, 1);  // BUG: race
}

__global__ void scopeTooNarrow(int* total) {
  atomicAdd_block(total, 1);  // BUG: race
}

__global__ void flagWithoutFences(int* data, int* flag) {
  if (blockIdx.x == 0) {
    data[0] = 1;  // BUG: race
    atomicExch(flag, 1);
  } else {
    while (atomicAdd(flag, 0) == 0) {}
    data[1] = data[0];  // BUG: race
  }
}

__global__ void flagWithoutReadersFence(int* data, int* flag) {
  if (blockIdx.x == 0) {
    data[0] = 1;  // BUG: race
    __threadfence();
    atomicExch(flag, 1);
  } else {
    while (atomicAdd(flag, 0) == 0) {}
    data[1] = data[0];  // BUG: race
  }
}

__global__ void fenceTooNarrow(int* data, int* flag) {
  if (blockIdx.x == 0) {
    data[0] = 1;  // BUG: race
    __threadfence_block();
    atomicExch(flag, 1);
  } else {
    while (atomicAdd(flag, 0) == 0) {}
    __threadfence_block();
    data[1] = data[0];  // BUG: race
  }
}

__global__ void writeAfterTheFence(int* data, int* flag) {
  if (blockIdx.x == 0) {
    __threadfence();
    data[0] = 1;  // BUG: race
    atomicExch(flag, 1);
  } else {
    while (atomicAdd(flag, 0) == 0) {}
    __threadfence();
    data[1] = data[0];  // BUG: race
  }
}

__global__ void onlyOneThreadFences(int* data, int* flag) {
  if (blockIdx.x == 0) {
    data[threadIdx.x] = 1;  // BUG: race
    if (threadIdx.x == 0) __threadfence(), atomicExch(flag, 1);
  } else {
    while (atomicAdd(flag, 0) == 0) {}
    __threadfence();
    data[1000 + threadIdx.x] = data[threadIdx.x];  // BUG: race
  }
}

__global__ void volatileFlagWithoutFences(volatile int* flag) {
  if (blockIdx.x == 0) *flag = 1;  // BUG: race
  if (blockIdx.x == 1)
    while (*flag == 0) {}  // BUG: race
}

__global__ void volatileCounter(volatile int* count) {
  __threadfence();
  *count = *count + 1;  // BUG: race
}

__global__ void differentLocks(int* locks, int* total) {
  while (atomicCAS(&locks[blockIdx.x], 0, 1) != 0) {}
  __threadfence();
  *total += 1;  // BUG: race
  __threadfence();
  atomicExch(&locks[blockIdx.x], 0);
}

__global__ void sameValueTooLate(int* out, int* other) {
  if (blockIdx.x == 0) *out = 1, other[1] = other[0], *out = 2;  // BUG: race
  if (blockIdx.x == 1) *out = 2;                                 // BUG: race
}

int main() {
  readAfterWrite<<<1, 128>>>(zeroed());
  writeAfterRead<<<1, 128>>>(zeroed(), 2);
  readForALoop<<<1, 64>>>(zeroed(), 128);
  withinAWarp<<<1, 32>>>(zeroed());
  syncwarpAcrossWarps<<<1, 128>>>(zeroed());
  syncwarpOfHalves<<<1, 32>>>(zeroed());
  shuffleIsNoFence<<<1, 32>>>(zeroed());
  volatileReduction<<<1, 32>>>(zeroed());
  lanesCollide<<<1, 32>>>(zeroed());
  blocksCollide<<<2, 32>>>(zeroed());
  lostUpdate<<<2, 32>>>(zeroed());
  laterBlockWrites<<<50, 1>>>(zeroed(), zeroed());
  neighbouringBytes<<<1, 128>>>(zeroed<char>());
  atomicAgainstPlain<<<1, 128>>>(zeroed());
  resetAgainstAtomics<<<2, 32>>>(zeroed());
  scopeTooNarrow<<<2, 32>>>(zeroed());
  flagWithoutFences<<<2, 1>>>(zeroed(), zeroed());
  flagWithoutReadersFence<<<2, 1>>>(zeroed(), zeroed());
  fenceTooNarrow<<<2, 1>>>(zeroed(), zeroed());
  writeAfterTheFence<<<2, 1>>>(zeroed(), zeroed());
  onlyOneThreadFences<<<2, 128>>>(zeroed(), zeroed());
  volatileFlagWithoutFences<<<2, 1>>>(zeroed());
  volatileCounter<<<2, 1>>>(zeroed());
  differentLocks<<<2, 1>>>(zeroed(), zeroed());
  sameValueTooLate<<<2, 1>>>(zeroed(), zeroed());
  return finish();
}
