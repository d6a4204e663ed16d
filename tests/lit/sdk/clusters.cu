// RUN: lockstep build --target sm_90 --emit asm %s -o %t.ptx
// RUN: lockstep run %t.ptx --kernel swap --grid 2 --block 1 --arg 'u32[2]' 2>&1 | FileCheck %s
// CHECK: u32[2] = 1 0
// RUN: %if ptxas %{ ptxas -arch=sm_90 %t.ptx -o %t.cubin %}
#include <cooperative_groups.h>

extern "C" __global__ void __cluster_dims__(2, 1, 1) swap(unsigned* out) {
  const auto cluster = cooperative_groups::this_cluster();
  __shared__ unsigned mine;
  mine = cluster.thread_rank();
  cluster.sync();
  out[blockIdx.x] = *cluster.map_shared_rank(&mine, cluster.block_rank() ^ 1);
  cluster.sync();
}
