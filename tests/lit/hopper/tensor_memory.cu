// RUN: %thrice %s --target sm_100a

// A pair of blocks multiplies 256 by 32 by 16 in tensor memory. Each has half of A's rows and of
// B's columns, and stores its own rows of C first.
#include "../Inputs/units.h"

__host__ __device__ int entry(unsigned matrix, unsigned line, unsigned k) {
  return int((matrix + 3 * line + 1000 * k) * 2654435761u >> 28) - 8;
}

__global__ void __cluster_dims__(2, 1, 1) multiply(float* c) {
  __shared__ __align__(128) __half a[2][128][8], b[2][16][8];
  __shared__ uint64_t done;
  __shared__ unsigned columns;
  const unsigned t = threadIdx.x, row = blockIdx.x * 128 + t;
  if (t < 32) PTX("tcgen05.alloc.cta_group::2.sync.aligned.b32 [%0], 32;", "l"(&columns));
  for (int k = 0; k < 16; ++k) {
    a[k / 8][t][k % 8] = entry(0, row, k);
    if (t < 16) b[k / 8][t][k % 8] = entry(1, blockIdx.x * 16 + t, k);
  }
  initialise(&done, 1);
  const unsigned own = columns + (t / 32 * 32 << 16);
  for (int column = 0; column < 32; ++column)
    PTX("tcgen05.st.sync.aligned.32x32b.x1.b32 [%0], {%1};", "r"(own + column),
        "f"(float(entry(2, row, column))));
  PTX("tcgen05.wait::st.sync.aligned; fence.proxy.async;");
  syncCluster();
  if (row == 0) {
    constexpr unsigned kShape = 1 << 4 | 32 / 8 << 17 | 256 / 16 << 24;
    PTX("{ .reg .pred p; setp.eq.u32 p, 0, 0; tcgen05.mma.cta_group::2.kind::f16 [%0], %1, %2, %3, "
        "p; }",
        "r"(columns), "l"(describe(a, 128)), "l"(describe(b, 16)), "r"(kShape));
    PTX("tcgen05.commit.cta_group::2.mbarrier::arrive::one.shared::cluster.multicast::cluster.b64 "
        "[%0], %1;",
        "r"(offsetOf(&done)), "h"(uint16_t{3}));
  }
  AWAIT(&done, 0);
  for (int column = 0; column < 32; ++column) {
    asm volatile("tcgen05.ld.sync.aligned.32x32b.x1.b32 {%0}, [%1]; tcgen05.wait::ld.sync.aligned;"
                 : "=f"(c[row * 32 + column])
                 : "r"(own + column)
                 : "memory");
  }
  syncCluster();
  if (t < 32) PTX("tcgen05.dealloc.cta_group::2.sync.aligned.b32 %0, 32;", "r"(columns));
}

int main() {
  float* c = managed<float>(256 * 32);
  multiply<<<2, 128>>>(c);
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  for (int i = 0; i < 256 * 32; ++i) {
    int sum = entry(2, i / 32, i % 32);
    for (int k = 0; k < 16; ++k) sum += entry(0, i / 32, k) * entry(1, i % 32, k);
    REQUIRE(c[i] == sum);
  }
  puts("ok");
}
