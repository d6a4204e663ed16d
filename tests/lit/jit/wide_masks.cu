// A loop's mask of 64 lanes lies in two registers, and still becomes each lane's own branch.
// RUN: rm -rf %t && mkdir -p %t/dump
// RUN: env LOCKSTEP_CACHE=%t/cache LOCKSTEP_JIT_DUMP=%t/dump lockstep run %s --target gfx942 \
// RUN:   --engine jit --block 64 --arg 'i32[64]' --arg i32=3 | grep '= 0 3 12 39 120 0 3'
// RUN: grep -q phi %t/dump/*.graph && not grep ballot %t/dump/*.graph
__global__ void powers(int* out, int base) {
  int sum = 0;
#pragma unroll 1
  for (unsigned trip = 0; trip < threadIdx.x % 5; ++trip) sum = (sum + 1) * base;
  out[threadIdx.x] = sum;
}
