// RUN: %expect %s --target sm_80
// RUN: %expect %s --target gfx1100

#include "Inputs/buffers.h"

struct Pair {
  int key;
  float value;
};

__global__ void computes(const float* in, float* out) {
  out[threadIdx.x] = 2 * in[threadIdx.x];  // BUG: uninitialized
}

__global__ void shifts(const int* in, int* out) {
  out[threadIdx.x] = 2 * in[threadIdx.x];  // BUG: uninitialized
}

__global__ void accumulates(int* sums) {
  sums[threadIdx.x] += 1;  // BUG: uninitialized
}

__global__ void accumulatesInALoop(float* __restrict__ sums, const float* __restrict__ in, int n) {
  for (int i = 0; i < n; ++i) {
    sums[threadIdx.x] += in[i];  // BUG: uninitialized
  }
}

__global__ void setsFlag(int* flags) {
  flags[threadIdx.x] |= 4;  // BUG: uninitialized
}

__global__ void branches(const int* in, int* out) {
  int value = in[threadIdx.x];  // BUG: uninitialized
  if (value > 3) out[threadIdx.x] = 1;
}

__global__ void selects(const int* in, int* out) {
  int value = in[threadIdx.x];  // BUG: uninitialized
  out[threadIdx.x] = value > 3 ? 10 : 20;
}

__global__ void uniformBranch(const int* __restrict__ in, int* __restrict__ out) {
  if (*in == 0) out[threadIdx.x] = 1;  // BUG: uninitialized
}

__global__ void indexes(const int* indices, const int* in, int* out) {
  int index = indices[threadIdx.x];  // BUG: uninitialized
  out[threadIdx.x] = in[index];
}

__global__ void sharedCounter(int* out) {
  __shared__ int count;
  atomicAdd(&count, 1);  // BUG: uninitialized
  __syncthreads();
  out[threadIdx.x] = count;
}

__global__ void sharedSum(int* out) {
  __shared__ int sums[64];
  sums[threadIdx.x] += threadIdx.x;  // BUG: uninitialized
  __syncthreads();
  out[threadIdx.x] = sums[63 - threadIdx.x];
}

__global__ void onlyTheFirstBlockFills(int* out) {
  __shared__ int tile[32];
  if (blockIdx.x == 0) tile[threadIdx.x] = 1;
  __syncthreads();
  out[blockIdx.x * 32 + threadIdx.x] = tile[31 - threadIdx.x] + 1;  // BUG: uninitialized
}

__global__ void localArray(int* out, int n) {
  int values[8];
  for (int i = 0; i < n; ++i) values[i] = i;
  out[threadIdx.x] = values[threadIdx.x % 8] + 1;  // BUG: uninitialized
}

__global__ void throughShuffle(const int* in, int* out) {
  int value = in[threadIdx.x];  // BUG: uninitialized
  out[threadIdx.x] = __shfl_sync(~0u, value, 31) + 1;
}

__device__ __noinline__ double square(double x) { return x * x; }

__global__ void throughCall(const double* in, double* out) {
  out[threadIdx.x] = square(in[threadIdx.x]);  // BUG: uninitialized
}

__global__ void copies(const Pair* in, Pair* out) {
  out[threadIdx.x] = in[threadIdx.x];  // BUG: uninitialized
}

__global__ void usesCopy(const Pair* in, float* out) { out[threadIdx.x] = in[threadIdx.x].value + 1; }

__global__ void oneByte(const unsigned char* in, int* out) {
  out[threadIdx.x] = in[threadIdx.x] + 1;  // BUG: uninitialized
}

__global__ void prints(const int* in) {
  printf("%d %d\n", 1, in[threadIdx.x]);  // BUG: uninitialized
}

__global__ void fromHeap(int* out) {
  int* own = static_cast<int*>(malloc(16));
  own[out[1]] = 1;
  out[0] = own[out[2] + 1] + 1;  // BUG: uninitialized
  free(own);
}

__global__ void subtracts(const int* in, int* out) {
  out[threadIdx.x] = in[threadIdx.x + 1] - in[threadIdx.x];  // BUG: uninitialized
}

template <class T>
T* partlySet(size_t count) {
  T* memory = fresh<T>();
  cudaMemset(memory, 0, count * sizeof(T));
  return memory;
}

int main() {
  computes<<<1, 32>>>(partlySet<float>(31), fresh<float>());
  shifts<<<1, 32>>>(fresh(), fresh());
  accumulates<<<1, 32>>>(fresh());
  accumulatesInALoop<<<1, 32>>>(fresh<float>(), zeroed<float>(), 9);
  setsFlag<<<1, 32>>>(fresh());
  branches<<<1, 32>>>(fresh(), fresh());
  selects<<<1, 32>>>(fresh(), fresh());
  uniformBranch<<<1, 32>>>(fresh(), fresh());
  indexes<<<1, 32>>>(fresh(), zeroed(), fresh());
  sharedCounter<<<1, 64>>>(fresh());
  sharedSum<<<1, 64>>>(fresh());
  onlyTheFirstBlockFills<<<2, 32>>>(fresh());
  localArray<<<1, 32>>>(fresh(), 7);
  throughShuffle<<<1, 32>>>(partlySet<int>(31), fresh());
  throughCall<<<1, 32>>>(fresh<double>(), fresh<double>());
  Pair *copy = zeroed<Pair>(), *second = zeroed<Pair>();
  copies<<<1, 32>>>(fresh<Pair>(), copy);
  cudaMemcpy(second, copy, 32 * sizeof(Pair), cudaMemcpyDeviceToDevice);
  usesCopy<<<1, 32>>>(second, fresh<float>());
  oneByte<<<1, 32>>>(partlySet<unsigned char>(31), fresh());
  prints<<<1, 1>>>(fresh());
  subtracts<<<1, 32>>>(fresh(), fresh());
  fromHeap<<<1, 1>>>(zeroed());
  return finish();
}
