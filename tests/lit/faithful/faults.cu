// Kernels that fault on a GPU. The PTX manual gives the alignments and the spaces of atomics.
// RUN: lockstep build %s -I %inputs -o %t
// RUN: for engine in interpreter jit; do export LOCKSTEP_ENGINE=$engine; \
// RUN:   for fault in cast ldmatrix wmma; do %t $fault | grep MisalignedAddress || exit; done; \
// RUN:   for fault in local known; do %t $fault | grep InvalidAddressSpace || exit; done; \
// RUN: done
#include <mma.h>

#include <string>

#include "lanes.h"

__global__ void cast(float* out, int row) {
  __shared__ float tile[32][33];
  for (int i = 0; i < 32; ++i) tile[i][threadIdx.x] = i;
  __syncthreads();
  const float4 four = *reinterpret_cast<float4*>(&tile[row][threadIdx.x % 8 * 4]);
  out[threadIdx.x] = four.x + four.y + four.z + four.w;
}

__global__ void ldmatrix(float* out, int stride) {
  __shared__ __align__(16) char tile[512];
  const unsigned row = __cvta_generic_to_shared(tile + threadIdx.x % 8 * (stride + 39));
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=f"(out[0]) : "r"(row));
}

__global__ void wmma(float* out, int offset) {
  nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float> sums;
  nvcuda::wmma::fill_fragment(sums, 0);
  nvcuda::wmma::store_matrix_sync(out + offset, sums, 16, nvcuda::wmma::mem_row_major);
}

__global__ void local(float* out, int isLocal) {
  float own[2] = {};
  atomicAdd(isLocal ? &own[threadIdx.x % 2] : out, 1);
  out[1] = own[0];
}

__global__ void known(float* out, int step) {
  int own = 0;
  atomicAdd(&own, step);
  out[0] = own;
}

int main(int, char** arguments) {
  const std::string name = arguments[1];
  const auto kernel = name == "cast"       ? cast
                      : name == "ldmatrix" ? ldmatrix
                      : name == "wmma"     ? wmma
                      : name == "local"    ? local
                                           : known;
  kernel<<<1, 32>>>(managed<float>({}, 512), 1);
  puts(cudaGetErrorName(outcome()));
}
