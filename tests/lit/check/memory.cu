// RUN: %expect %s --target sm_80
// RUN: %expect %s --target gfx1100

#include "Inputs/buffers.h"

__constant__ int table[16];
__device__ int counters[8];

struct Particle {
  float position[3];
  float mass;
};

__global__ void pastTheEnd(int* data, int n) {
  if (threadIdx.x <= n) data[threadIdx.x] = 1;  // BUG: out-of-bounds
}

__global__ void beforeTheStart(const int* in, int* out) {
  out[threadIdx.x] = in[int(threadIdx.x) - 1];  // BUG: out-of-bounds
}

__global__ void intoNeighbour(int* data, long distance) {
  data[distance + threadIdx.x] = 1;  // BUG: out-of-bounds
}

__global__ void wideAtTheEnd(const int4* in, int4* out) {
  out[threadIdx.x] = in[threadIdx.x];  // BUG: out-of-bounds
}

__global__ void atomicPastTheEnd(int* bins, int n) {
  atomicAdd(&bins[threadIdx.x % (n + 1)], 1);  // BUG: out-of-bounds
}

__global__ void throughNull(int* data) {
  data[threadIdx.x] = 1;  // BUG: out-of-bounds
}

__global__ void hostPointer(const int* in, int* out) {
  out[0] = in[0];  // BUG: out-of-bounds
}

__global__ void sharedIntoNext(int* out, int shift) {
  __shared__ int first[32], second[32];
  second[threadIdx.x] = first[threadIdx.x] = 0;
  __syncthreads();
  first[threadIdx.x + shift] = 1;  // BUG: out-of-bounds
  __syncthreads();
  out[threadIdx.x] = first[threadIdx.x] + second[threadIdx.x];
}

__device__ __noinline__ void put(int* row, int index) {
  row[index] = 1;  // BUG: out-of-bounds
}

__device__ __noinline__ int get(const int* row, int index) {
  return row[index];  // BUG: out-of-bounds
}

__global__ void throughCalls(int* out, int n) {
  __shared__ int row[32], next[32];
  int own[4] = {n, n, n, n}, other[4] = {n, n, n, n};
  next[threadIdx.x] = row[threadIdx.x] = 0;
  __syncthreads();
  put(row, threadIdx.x + 1);
  __syncthreads();
  out[threadIdx.x] = row[threadIdx.x] + next[31 - threadIdx.x] + get(own, n) + other[n % 4];
}

__global__ void dynamicShared(int* out) {
  extern __shared__ int scratch[];
  scratch[threadIdx.x] = 1;  // BUG: out-of-bounds
  __syncthreads();
  out[threadIdx.x] = scratch[0];
}

__global__ void rowOfMatrix(int* out, int row) {
  __shared__ int tile[4][32];
  tile[row][threadIdx.x] = 1;  // BUG: out-of-bounds
  __syncthreads();
  out[threadIdx.x] = tile[row][31 - threadIdx.x];  // BUG: out-of-bounds
}

__global__ void localArray(int* out, int index) {
  int values[4];
  for (int i = 0; i < 4; ++i) values[i] = out[i];
  out[4 + threadIdx.x] = values[index];  // BUG: out-of-bounds
}

__global__ void constantTable(int* out) {
  out[threadIdx.x] = table[threadIdx.x];  // BUG: out-of-bounds
}

__global__ void deviceVariable(int index) {
  counters[index] = 1;  // BUG: out-of-bounds
}

__global__ void misalignedWord(char* bytes) {
  *reinterpret_cast<int*>(bytes + 4 * threadIdx.x + 1) = 1;  // BUG: misaligned
}

__global__ void misalignedVector(const float* in, float* out) {
  float4 v = reinterpret_cast<const float4*>(in + 1)[threadIdx.x];  // BUG: misaligned
  out[threadIdx.x] = v.x + v.y + v.z + v.w;
}

__global__ void misalignedShared(double* out, int offset) {
  extern __shared__ char bytes[];
  reinterpret_cast<double*>(bytes + offset)[threadIdx.x] = 1;  // BUG: misaligned
  __syncthreads();
  out[threadIdx.x] = 0;
}

__global__ void afterFree(Particle* particles) {
  particles[threadIdx.x].mass = 1;  // BUG: use-after-free
}

__global__ void heap(int* out, int n) {
  int* own = static_cast<int*>(malloc(n * sizeof(int)));
  for (int i = 0; i <= n; ++i) own[i] = i;  // BUG: out-of-bounds
  out[0] = own[out[1]];
  free(own);
  out[2] = own[out[3]];  // BUG: use-after-free
}

int main() {
  int *out = zeroed(), *other = zeroed(), onHost[64] = {};
  pastTheEnd<<<1, 64>>>(zeroed(50), 50);
  beforeTheStart<<<1, 32>>>(zeroed(), out);
  intoNeighbour<<<1, 32>>>(out, other - out);
  wideAtTheEnd<<<1, 3>>>(reinterpret_cast<int4*>(zeroed(10)), zeroed<int4>());
  atomicPastTheEnd<<<2, 64>>>(zeroed(10), 10);
  throughNull<<<1, 32>>>(nullptr);
  hostPointer<<<1, 1>>>(onHost, out);
  sharedIntoNext<<<1, 32>>>(out, 48);
  throughCalls<<<1, 32>>>(out, 4);
  dynamicShared<<<1, 64, 64>>>(out);
  rowOfMatrix<<<1, 32>>>(out, 4);
  localArray<<<1, 32>>>(out, -1);
  constantTable<<<1, 17>>>(out);
  deviceVariable<<<1, 1>>>(8);
  misalignedWord<<<1, 32>>>(zeroed<char>());
  misalignedVector<<<1, 32>>>(zeroed<float>(), zeroed<float>());
  misalignedShared<<<1, 32, 512>>>(zeroed<double>(), 4);
  heap<<<1, 1>>>(zeroed(), 4);

  Particle* particles = zeroed<Particle>();
  cudaFree(particles);
  afterFree<<<1, 32>>>(particles);

  int* small = zeroed(16);
  cudaMemcpy(small, onHost, sizeof onHost, cudaMemcpyHostToDevice);  // BUG: out-of-bounds
  cudaMemcpy(onHost, small + 1, 64, cudaMemcpyDeviceToHost);         // BUG: out-of-bounds
  cudaMemset(small, 0, 65);                                          // BUG: out-of-bounds
  cudaFree(small + 1);                                               // BUG: out-of-bounds
  cudaFree(onHost);                                                  // BUG: out-of-bounds
  cudaFree(small);
  cudaMemcpy(onHost, small, 4, cudaMemcpyDeviceToHost);  // BUG: use-after-free
  cudaFree(small);                                       // BUG: use-after-free
  return finish();
}
