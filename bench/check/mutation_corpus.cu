// Correct kernels for mutate.py. Each runs in 2 blocks of 128 threads, on two buffers of 4096
// words.
#define KERNEL(name) extern "C" __global__ void name(const unsigned* in, unsigned* out)

constexpr int kThreads = 128;

static __device__ unsigned input(const unsigned* in, unsigned index) {
  return (in[index] + index + 1) * 2654435761u >> 8;
}

static __device__ unsigned globalIndex() { return blockIdx.x * kThreads + threadIdx.x; }

KERNEL(tree_sum) {
  __shared__ unsigned sums[kThreads];
  sums[threadIdx.x] = input(in, globalIndex());
  __syncthreads();
  for (unsigned step = blockDim.x / 2; step != 0; step /= 2) {
    if (threadIdx.x < step) sums[threadIdx.x] += sums[threadIdx.x + step];
    __syncthreads();
  }
  out[globalIndex()] = sums[0];
}

KERNEL(prefix_sum) {
  __shared__ unsigned sums[kThreads];
  unsigned value = sums[threadIdx.x] = input(in, globalIndex());
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    if (threadIdx.x >= step) value += sums[threadIdx.x - step];
    __syncthreads();
    sums[threadIdx.x] = value;
  }
  out[globalIndex()] = value;
}

KERNEL(transpose) {
  __shared__ unsigned tile[32][33];
  unsigned x = threadIdx.x % 32, y = threadIdx.x / 32, base = blockIdx.x * 1024;
  for (int row = 0; row < 32; row += 4) tile[y + row][x] = input(in, base + (y + row) * 32 + x);
  __syncthreads();
  for (int row = 0; row < 32; row += 4) out[base + (y + row) * 32 + x] = tile[x][y + row];
}

KERNEL(tiled_product) {
  __shared__ unsigned a[16][8], b[8][16];
  unsigned x = threadIdx.x % 16, y = threadIdx.x / 16, sum = 0;
  for (unsigned tile = 0; tile <= gridDim.x; ++tile) {
    a[x][y] = input(in, tile * kThreads + threadIdx.x);
    b[y][x] = input(in, 2048 + tile * kThreads + threadIdx.x);
    __syncthreads();
    for (int k = 0; k < 8; ++k) sum += a[y][k] * b[k][x];
    __syncthreads();
  }
  out[globalIndex()] = sum;
}

KERNEL(bitonic_sort) {
  __shared__ unsigned keys[2 * kThreads];
  unsigned t = threadIdx.x;
  for (int half = 0; half < 2; ++half)
    keys[half * kThreads + t] = input(in, 2 * globalIndex() + half);
  __syncthreads();
  for (unsigned size = 2; size <= 2 * blockDim.x; size *= 2) {
    for (unsigned gap = size / 2; gap != 0; gap /= 2) {
      unsigned low = 2 * t - (t & (gap - 1)), a = keys[low], b = keys[low + gap];
      if ((a > b) == ((low & size) == 0)) keys[low] = b, keys[low + gap] = a;
      __syncthreads();
    }
  }
  out[globalIndex()] = keys[t];
}

KERNEL(histogram) {
  __shared__ unsigned bins[kThreads];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = 0; i < 4; ++i) atomicAdd(&bins[input(in, 256 * i + globalIndex()) % kThreads], 1);
  __syncthreads();
  atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

KERNEL(diffusion) {
  __shared__ unsigned cells[2][kThreads];
  unsigned t = threadIdx.x, now = 0;
  cells[0][t] = input(in, globalIndex());
  for (unsigned step = 0; step <= gridDim.x; ++step, now ^= 1) {
    __syncthreads();
    cells[now ^ 1][t] = cells[now][(t + 1) % kThreads] + cells[now][(t - 1) % kThreads];
  }
  out[globalIndex()] = cells[now][t];
}

KERNEL(warp_then_block) {
  __shared__ unsigned row[kThreads], ofWarp[4];
  unsigned t = threadIdx.x;
  row[t] = input(in, globalIndex());
  __syncwarp();
  unsigned value = row[t ^ 1] + row[t ^ 2];
  __syncwarp();
  row[t] = value + __shfl_xor_sync(~0u, value, 4);
  __syncwarp();
  if (t % 32 == 0) ofWarp[t / 32] = row[t + 8] + row[t + 16];
  __syncthreads();
  out[globalIndex()] = ofWarp[0] + ofWarp[1] + ofWarp[2] + ofWarp[3];
}

KERNEL(through_global) {
  out[globalIndex()] = input(in, globalIndex());
  __syncthreads();
  unsigned mirror = out[globalIndex() ^ 127];
  __syncthreads();
  out[globalIndex()] = mirror + input(in, mirror % 4096);
}
