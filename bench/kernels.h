// The benchmark kernels. One text, compiled as CUDA C++ or as OpenCL C.
// Every kernel runs in blocks of 256 threads.

#ifdef __OPENCL_VERSION__
#define __device__
#define __global__ __kernel
#define __shared__ __local
#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE)
#define atomicAdd atomic_add
#define expf exp
#define fabsf fabs
#define fmaxf fmax
#define logf log
#define rsqrtf rsqrt
#define sqrtf sqrt
#define IN(T) __global const T* restrict
#define OUT(T) __global T* restrict
#define THREAD_X get_local_id(0)
#define THREAD_Y get_local_id(1)
#define BLOCK_X get_group_id(0)
#define BLOCK_Y get_group_id(1)
#define GLOBAL_X get_global_id(0)
#define GLOBAL_Y get_global_id(1)
#else
#define IN(T) const T* __restrict__
#define OUT(T) T* __restrict__
#define THREAD_X threadIdx.x
#define THREAD_Y threadIdx.y
#define BLOCK_X blockIdx.x
#define BLOCK_Y blockIdx.y
#define GLOBAL_X (blockIdx.x * blockDim.x + threadIdx.x)
#define GLOBAL_Y (blockIdx.y * blockDim.y + threadIdx.y)
#endif

// Intel's runtime turns unit-stride accesses through an int index into gathers and scatters, so
// peers.sh gives it -DINDEX=long.
#ifndef INDEX
#define INDEX int
#endif

__global__ void empty(int unused) {}

__global__ void saxpy(int n, float a, IN(float) x, OUT(float) y) {
  INDEX i = GLOBAL_X;
  if (i < n) y[i] = a * x[i] + y[i];
}

// 32x8 threads. Border cells are copied.
__global__ void stencil(int n, IN(float) in, OUT(float) out) {
  INDEX x = GLOBAL_X, y = GLOBAL_Y, i = y * n + x;
  float v = in[i];
  if (x > 0 && x < n - 1 && y > 0 && y < n - 1)
    v = 0.5f * v + 0.125f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
  out[i] = v;
}

// 32x8 threads move one 32x32 tile.
__global__ void transpose(int n, IN(float) in, OUT(float) out) {
  __shared__ float tile[32][33];
  INDEX tx = THREAD_X, ty = THREAD_Y, x0 = BLOCK_X * 32, y0 = BLOCK_Y * 32;
  for (int j = 0; j < 32; j += 8) tile[ty + j][tx] = in[(y0 + ty + j) * n + x0 + tx];
  __syncthreads();
  for (int j = 0; j < 32; j += 8) out[(x0 + ty + j) * n + y0 + tx] = tile[tx][ty + j];
}

// Each block sums 512 values.
__global__ void reduce(IN(float) in, OUT(float) sums) {
  __shared__ float part[256];
  INDEX t = THREAD_X, i = BLOCK_X * 512 + t;
  part[t] = in[i] + in[i + 256];
  __syncthreads();
  for (int s = 128; s > 0; s >>= 1) {
    if (t < s) part[t] += part[t + s];
    __syncthreads();
  }
  if (t == 0) sums[BLOCK_X] = part[0];
}

// 16x16 threads.
__global__ void sgemm_tiled(int n, IN(float) a, IN(float) b, OUT(float) c) {
  __shared__ float as[16][16];
  __shared__ float bs[16][16];
  INDEX tx = THREAD_X, ty = THREAD_Y, col = GLOBAL_X, row = GLOBAL_Y;
  float sum = 0.0f;
  for (int k0 = 0; k0 < n; k0 += 16) {
    as[ty][tx] = a[row * n + k0 + tx];
    bs[ty][tx] = b[(k0 + ty) * n + col];
    __syncthreads();
    for (int k = 0; k < 16; k++) sum += as[ty][k] * bs[k][tx];
    __syncthreads();
  }
  c[row * n + col] = sum;
}

// 16x16 threads.
__global__ void sgemm_naive(int n, IN(float) a, IN(float) b, OUT(float) c) {
  INDEX col = GLOBAL_X, row = GLOBAL_Y;
  float sum = 0.0f;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

// All-pairs gravity. body holds (x, y, z, mass); accel holds an x, a y and a z plane.
__global__ void nbody(int n, IN(float4) body, OUT(float) accel) {
  INDEX i = GLOBAL_X;
  float4 p = body[i];
  float ax = 0.0f, ay = 0.0f, az = 0.0f;
  for (int j = 0; j < n; j++) {
    float4 q = body[j];
    float dx = q.x - p.x, dy = q.y - p.y, dz = q.z - p.z;
    float r = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
    float s = q.w * r * r * r;
    ax += dx * s;
    ay += dy * s;
    az += dz * s;
  }
  accel[i] = ax;
  accel[n + i] = ay;
  accel[2 * n + i] = az;
}

// 16x16 threads.
__global__ void mandelbrot(int n, float step, int limit, OUT(int) counts) {
  int px = GLOBAL_X, py = GLOBAL_Y, count = 0;
  float cx = px * step - 2.0f, cy = py * step - 1.25f, x = 0.0f, y = 0.0f;
  while (count < limit && x * x + y * y <= 4.0f) {
    float next = x * x - y * y + cx;
    y = 2.0f * x * y + cy;
    x = next;
    count++;
  }
  counts[py * n + px] = count;
}

// Normal distribution function (Abramowitz and Stegun, formula 26.2.17).
static __device__ inline float normal_cdf(float d) {
  float t = 1.0f / (1.0f + 0.2316419f * fabsf(d));
  float p = -1.821255978f + t * 1.330274429f;
  p = t * (0.319381530f + t * (-0.356563782f + t * (1.781477937f + t * p)));
  float tail = 0.398942280f * expf(-0.5f * d * d) * p;
  return d > 0.0f ? 1.0f - tail : tail;
}

__global__ void blackscholes(int n, float rate, float vol, IN(float) spot, IN(float) strike,
                             IN(float) years, OUT(float) call, OUT(float) put) {
  INDEX i = GLOBAL_X;
  if (i >= n) return;
  float s = spot[i], k = strike[i], t = years[i], spread = vol * sqrtf(t);
  float d1 = (logf(s / k) + (rate + 0.5f * vol * vol) * t) / spread;
  float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread), present = k * expf(-rate * t);
  call[i] = s * n1 - present * n2;
  put[i] = present * (1.0f - n2) - s * (1.0f - n1);
}

// Each block counts 4096 bytes into shared bins, then adds those to the global bins.
__global__ void histogram(IN(unsigned char) data, OUT(unsigned) bins) {
  __shared__ unsigned mine[256];
  INDEX t = THREAD_X, base = BLOCK_X * 4096;
  mine[t] = 0;
  __syncthreads();
  for (int j = 0; j < 4096; j += 256) atomicAdd(&mine[data[base + j + t]], 1u);
  __syncthreads();
  atomicAdd(&bins[t], mine[t]);
}

// CSR matrix times vector, one thread per row.
__global__ void spmv(int n, IN(int) start, IN(int) column, IN(float) value, IN(float) x,
                     OUT(float) y) {
  INDEX row = GLOBAL_X;
  if (row >= n) return;
  float sum = 0.0f;
  for (int j = start[row], end = start[row + 1]; j < end; j++) sum += value[j] * x[column[j]];
  y[row] = sum;
}

// Each block hashes 512 keys and sorts the hashes.
__global__ void bitonic(IN(unsigned) in, OUT(unsigned) out) {
  __shared__ unsigned key[512];
  INDEX t = THREAD_X, base = BLOCK_X * 512;
  for (int j = 0; j < 512; j += 256) {
    unsigned h = in[base + j + t];
    h = (h ^ (h >> 16)) * 0x9e3779b1u;
    h = (h ^ (h >> 13)) * 0x85ebca77u;
    key[j + t] = h ^ (h >> 16);
  }
  __syncthreads();
  for (int size = 2; size <= 512; size <<= 1) {
    for (int gap = size >> 1; gap > 0; gap >>= 1) {
      INDEX lo = 2 * t - (t & (gap - 1));
      unsigned a = key[lo], b = key[lo + gap];
      if ((a > b) == ((lo & size) == 0)) {
        key[lo] = b;
        key[lo + gap] = a;
      }
      __syncthreads();
    }
  }
  out[base + t] = key[t];
  out[base + t + 256] = key[t + 256];
}

// One query per thread, with heads of 16. Keys and values pass through shared memory in tiles of
// 64, and the softmax is kept up to date as they come.
__global__ void attention(int n, IN(float) query, IN(float) key, IN(float) value, OUT(float) out) {
  __shared__ float keys[64 * 16];
  __shared__ float values[64 * 16];
  INDEX t = THREAD_X, row = GLOBAL_X;
  float q[16], sum[16], highest = -1e30f, total = 0.0f;
  for (int d = 0; d < 16; d++) q[d] = query[row * 16 + d], sum[d] = 0.0f;
  for (int first = 0; first < n; first += 64) {
    for (int j = 0; j < 1024; j += 256) {
      keys[j + t] = key[first * 16 + j + t];
      values[j + t] = value[first * 16 + j + t];
    }
    __syncthreads();
    for (int j = 0; j < 64; j++) {
      float score = 0.0f;
      for (int d = 0; d < 16; d++) score += q[d] * keys[j * 16 + d];
      float higher = fmaxf(highest, score);
      float kept = expf(highest - higher), weight = expf(score - higher);
      highest = higher;
      total = total * kept + weight;
      for (int d = 0; d < 16; d++) sum[d] = sum[d] * kept + weight * values[j * 16 + d];
    }
    __syncthreads();
  }
  for (int d = 0; d < 16; d++) out[row * 16 + d] = sum[d] / total;
}

// One pass of a merge sort: each key finds its rank in the neighbouring sorted run of 1024.
__global__ void merge(IN(unsigned) in, OUT(unsigned) out) {
  INDEX i = GLOBAL_X, other = (i ^ 1024) & ~1023;
  unsigned own = in[i], second = (i & 1024) != 0;
  int low = 0, high = 1024;
  while (low < high) {
    int middle = (low + high) / 2;
    unsigned seen = in[other + middle];
    if (seen < own || (second && seen == own))
      low = middle + 1;
    else
      high = middle;
  }
  out[(i & ~2047) + (i & 1023) + low] = own;
}

// One level of a breadth-first search: each vertex of the frontier marks its unseen neighbours.
__global__ void bfs(int n, int depth, IN(int) start, IN(int) neighbour, IN(int) level,
                    OUT(int) reached) {
  INDEX v = GLOBAL_X;
  if (v >= n || level[v] != depth) return;
  for (int j = start[v], end = start[v + 1]; j < end; j++) {
    int w = neighbour[j];
    if (level[w] < 0) reached[w] = 1;
  }
}

// The Lennard-Jones energy of each atom, within a cut-off, in double precision.
__global__ void lennard_jones(int n, IN(double) x, IN(double) y, IN(double) z, OUT(double) energy) {
  INDEX i = GLOBAL_X;
  double px = x[i], py = y[i], pz = z[i], sum = 0.0;
  for (int j = 0; j < n; j++) {
    double dx = x[j] - px, dy = y[j] - py, dz = z[j] - pz, square = dx * dx + dy * dy + dz * dz;
    if (square < 0.25 && j != i) {
      double inverse = 0.01 / (square + 0.01), sixth = inverse * inverse * inverse;
      sum += sixth * sixth - sixth;
    }
  }
  energy[i] = sum;
}

// Each block turns its 256 values into their running sums.
__global__ void scan(IN(int) in, OUT(int) out) {
  __shared__ int sums[256];
  INDEX t = THREAD_X, i = GLOBAL_X;
  int sum = in[i];
  for (int gap = 1; gap < 256; gap *= 2) {
    sums[t] = sum;
    __syncthreads();
    if (t >= gap) sum += sums[t - gap];
    __syncthreads();
  }
  out[i] = sum;
}

// A product of half-precision matrices. OpenCL has no tensor cores, so it gets a thread for each
// element; in CUDA each warp makes a 16x16 tile, and a block a row of eight.
#ifdef __OPENCL_VERSION__
__global__ void hgemm(int n, IN(half) a, IN(half) b, OUT(float) c) {
  INDEX col = GLOBAL_X;
  for (INDEX row = BLOCK_Y * 8; row < BLOCK_Y * 8 + 8; row++) {
    float sum = 0.0f;
    for (int k = 0; k < n; k++) sum += vload_half(row * n + k, a) * vload_half(k * n + col, b);
    c[row * n + col] = sum;
  }
}
#else
#include <mma.h>

__global__ void hgemm(int n, IN(unsigned short) a, IN(unsigned short) b, OUT(float) c) {
  using namespace nvcuda::wmma;
  int row = BLOCK_Y / 2 * 16, col = BLOCK_X * 256 + BLOCK_Y % 2 * 128 + THREAD_X / 32 * 16;
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, row_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0.0f);
  for (int k = 0; k < n; k += 16) {
    load_matrix_sync(left, reinterpret_cast<const half*>(a) + row * n + k, n);
    load_matrix_sync(right, reinterpret_cast<const half*>(b) + k * n + col, n);
    mma_sync(sum, left, right, sum);
  }
  store_matrix_sync(c + row * n + col, sum, n, mem_row_major);
}
#endif
