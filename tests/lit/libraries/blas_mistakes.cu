// RUN: lockstep build %s -o %t
// RUN: %status 1 lockstep run -- %t host 2>&1 | FileCheck %s --check-prefix=HOST
// HOST: cublasSscal{{.*}}host
// RUN: %status 1 lockstep check %s -- unwritten 2>&1 | FileCheck %s --check-prefix=UNWRITTEN
// UNWRITTEN: error: {{.*}}cublasSscal{{.*}} [uninitialized
// RUN: %status 1 lockstep check %s -- long 2>&1 | FileCheck %s --check-prefix=LONG
// LONG: error: this call reads 20 bytes {{.*}} [out-of-bounds]
// RUN: %status 1 lockstep check %s -- race 2>&1 | FileCheck %s --check-prefix=RACE
// RACE: error: {{.*}}cublasSscal{{.*}}race]
// RUN: lockstep check %s -- ordered
#include <cublas_v2.h>

#include <string>

__global__ void fill(float* values) { values[threadIdx.x] = 1; }

int main(int, char** words) {
  const std::string mistake = words[1];
  float onHost[4] = {}, two = 2, *values;
  cublasHandle_t handle;
  cudaStream_t stream;
  cublasCreate(&handle);
  cudaMalloc(&values, sizeof onHost);
  cudaStreamCreateWithFlags(&stream, mistake == "race" ? cudaStreamNonBlocking : 0);
  if (mistake != "unwritten") fill<<<1, 4, 0, stream>>>(values);
  cublasSscal(handle, mistake == "long" ? 5 : 4, &two, mistake == "host" ? onHost : values, 1);
  return cudaDeviceSynchronize() != cudaSuccess;
}
