// C = A B^T for square matrices of halves, as Hopper does it. One thread keeps tensor copies going
// into a ring of stages, and two warpgroups multiply from them.
//
//   lockstep run gemm.cu --target sm_90a -- SIZE
#include <cuda.h>
#include <cuda_fp16.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int kTile = 128, kDepth = 64, kStages = 3, kConsumers = 256;

struct Ring {
  __half a[kStages][kTile][kDepth], b[kStages][kTile][kDepth];
  uint64_t full[kStages], empty[kStages];
};

__device__ unsigned offsetOf(const void* place) { return __cvta_generic_to_shared(place); }

__device__ void await(uint64_t* barrier, int phase) {
  asm volatile(
      "{ .reg .pred p; again: mbarrier.try_wait.parity.b64 p, [%0], %1; @!p bra again; }" ::"l"(
          barrier),
      "r"(phase & 1)
      : "memory");
}

__device__ void fetch(void* tile, const CUtensorMap* map, int k, int row, uint64_t* barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, "
      "%3}], [%4];" ::"r"(offsetOf(tile)),
      "l"(map), "r"(k), "r"(row), "r"(offsetOf(barrier))
      : "memory");
}

// Rows of 128 swizzled bytes, so that groups of eight rows are 1,024 bytes apart.
__device__ uint64_t describe(const __half* start) {
  return offsetOf(start) % (1 << 18) / 16 | uint64_t{1024 / 16} << 32 | uint64_t{1} << 62;
}

#define FOUR(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SIXTEEN(i) FOUR(i), FOUR(i + 4), FOUR(i + 8), FOUR(i + 12)
#define TEN(d) \
  "%" d "0, %" d "1, %" d "2, %" d "3, %" d "4, %" d "5, %" d "6, %" d "7, %" d "8, %" d "9, "

__device__ void multiply(float (&sums)[64], const __half* a, const __half* b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {" TEN("") TEN("1") TEN("2")
                   TEN("3") TEN("4") TEN("5") "%60, %61, %62, %63}, %64, %65, 1, 1, 1, 0, 0;"
               : SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48)
               : "l"(describe(a)), "l"(describe(b))
               : "memory");
}

__global__ void __launch_bounds__(kConsumers + 32)
    gemm(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, float* c,
         int size) {
  extern __shared__ __align__(1024) Ring ring[];
  const int thread = threadIdx.x, top = blockIdx.y * kTile, left = blockIdx.x * kTile;
  if (thread < kStages) {
    asm volatile("mbarrier.init.b64 [%0], 1;" ::"l"(&ring->full[thread]) : "memory");
    asm volatile("mbarrier.init.b64 [%0], %1;" ::"l"(&ring->empty[thread]), "n"(kConsumers)
                 : "memory");
    asm volatile("fence.proxy.async;" ::: "memory");
  }
  __syncthreads();

  if (thread >= kConsumers) {
    for (int step = 0; thread == kConsumers && step < size / kDepth; ++step) {
      const int stage = step % kStages;
      await(&ring->empty[stage], step / kStages - 1);
      asm volatile("mbarrier.arrive.expect_tx.b64 _, [%0], %1;" ::"l"(&ring->full[stage]),
                   "n"(2 * sizeof ring->a[0])
                   : "memory");
      fetch(ring->a[stage], &a, step * kDepth, top, &ring->full[stage]);
      fetch(ring->b[stage], &b, step * kDepth, left, &ring->full[stage]);
    }
    return;
  }

  float sums[64] = {};
  for (int step = 0; step < size / kDepth; ++step) {
    const int stage = step % kStages;
    await(&ring->full[stage], step / kStages);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int k = 0; k < kDepth; k += 16)
      multiply(sums, &ring->a[stage][thread / 128 * 64][k], &ring->b[stage][0][k]);
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
                 : SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48)::"memory");
    asm volatile("mbarrier.arrive.b64 _, [%0];" ::"l"(&ring->empty[stage]) : "memory");
  }
  c += (top + thread / 32 * 16 + thread % 32 / 4) * size + left + thread % 4 * 2;
#pragma unroll
  for (int i = 0; i < 64; ++i) c[i / 2 % 2 * 8 * size + i / 4 * 8 + i % 2] = sums[i];
}

CUtensorMap upload(const std::vector<__half>& matrix, cuuint64_t size) {
  void* copy = nullptr;
  cudaMalloc(&copy, size * size * sizeof(__half));
  cudaMemcpy(copy, matrix.data(), size * size * sizeof(__half), cudaMemcpyHostToDevice);
  const cuuint64_t extents[] = {size, size}, stride = size * sizeof(__half);
  const cuuint32_t box[] = {kDepth, kTile}, steps[] = {1, 1};
  decltype(&cuTensorMapEncodeTiled) encode = nullptr;
  cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", reinterpret_cast<void**>(&encode),
                                   12000, 0);
  CUtensorMap map;
  encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, copy, extents, &stride, box, steps,
         CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_NONE,
         CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

int main(int count, char** words) {
  const int size = count > 1 ? atoi(words[1]) / kTile * kTile : 256;
  // Eighths keep the sums exact.
  std::vector<__half> a(size * size), b(size * size);
  for (__half& x : a) x = (rand() % 33 - 16) / 8.0f;
  for (__half& x : b) x = (rand() % 33 - 16) / 8.0f;
  const CUtensorMap mapOfA = upload(a, size), mapOfB = upload(b, size);
  float* c = nullptr;
  cudaMallocManaged(&c, size * size * sizeof(float));
  cudaFuncSetAttribute(gemm, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Ring));

  const auto start = std::chrono::steady_clock::now();
  gemm<<<dim3(size / kTile, size / kTile), kConsumers + 32, sizeof(Ring)>>>(mapOfA, mapOfB, c,
                                                                            size);
  if (cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess) return 1;
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;

  for (int row = 0; row < size; ++row) {
    const int column = row * 37 % size;
    float sum = 0;
    for (int k = 0; k < size; ++k) sum += float(a[row * size + k]) * float(b[column * size + k]);
    if (c[row * size + column] != sum) return printf("wrong in row %d\n", row), 1;
  }
  printf("%.4f seconds, ok\n", seconds.count());
}
