// many_calls launches|allocations|streams|lines COUNT
#include <cstdio>
#include <cstdlib>
#include <cstring>

__global__ void touch(int* data) { atomicAdd(data + threadIdx.x, 1); }
__global__ void print() { printf("line %d of %d\n", threadIdx.x, blockIdx.x); }

int main(int, char** words) {
  const auto wants = [&](const char* what) { return strcmp(words[1], what) == 0; };
  const int count = atoi(words[2]);
  int* data = nullptr;
  cudaStream_t stream = nullptr;
  for (int step = 0; step < count && !wants("lines"); ++step) {
    if (step == 0 || wants("allocations")) cudaMalloc(&data, 32 * sizeof(int));
    if (wants("streams")) cudaStreamCreate(&stream);
    touch<<<1, 32, 0, stream>>>(data);
  }
  if (wants("lines")) print<<<count / 32, 32>>>();
  return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
