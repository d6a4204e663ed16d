// Mistakes that end a launch, each in a run of its own.
//
// DEFINE: %{check} = not lockstep check %s --target sm_100a -lcuda --
// RUN: %{check} 0 2>&1 | FileCheck %s --check-prefix=LOCAL
// RUN: %{check} 1 2>&1 | FileCheck %s --check-prefix=MISALIGNED
// RUN: %{check} 2 2>&1 | FileCheck %s --check-prefix=COLUMNS
// RUN: %{check} 3 2>&1 | FileCheck %s --check-prefix=LEAK
// RUN: %{check} 4 2>&1 | FileCheck %s --check-prefix=PHASE
// RUN: %{check} 5 2>&1 | FileCheck %s --check-prefix=INVALID
#include "../Inputs/units.h"

#define LOAD(map)                                                                                           \
  PTX("cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {0}], [%2];", \
      "r"(offsetOf(tile)), "l"(map), "r"(offsetOf(&full)))

__global__ void load(const CUtensorMap copy, const char* elsewhere) {
  __shared__ __align__(128) int tile[32];
  __shared__ uint64_t full;
  initialise(&full, 1);
  // LOCAL: :[[#@LINE+1]]:{{.*}} is in local memory; {{.*}} const __grid_constant__ [out-of-bounds]
  if (elsewhere == nullptr) LOAD(&copy);
  // MISALIGNED: :[[#@LINE+1]]:{{.*}} is not aligned to 64 bytes [misaligned]
  if (*elsewhere == 0) LOAD(elsewhere + 16);
  // INVALID: :[[#@LINE+1]]:{{.*}} tensor map is not valid{{.*}} [invalid-operation]
  LOAD(elsewhere + 128);
}

__global__ void useColumns(bool strays) {
  __shared__ __align__(128) int tile[1024];
  __shared__ unsigned columns;
  // LEAK: :[[#@LINE+1]]:{{.*}} without freeing the tensor memory {{.*}} [leak]
  PTX("tcgen05.alloc.cta_group::1.sync.aligned.b32 [%0], 32;", "l"(&columns));
  if (!strays) return;
  __syncwarp();
  if (threadIdx.x == 0) {
    // COLUMNS-DAG: :[[#@LINE+1]]:{{.*}} adds to uninitialised memory in column {{.*}} [uninitialized]
    PTX("{ .reg .pred p; setp.eq.u32 p, 0, 0; tcgen05.mma.cta_group::1.kind::f16 [%0], %1, %1, %2, p; }", "r"(columns),
        "l"(describe(tile, 128)), "r"(1 << 4 | 1 << 17 | 8 << 24));
  }
  __syncwarp();
  unsigned word;
  // COLUMNS-DAG: :[[#@LINE+1]]:{{.*}} no tcgen05.commit with a wait {{.*}} [race]
  asm volatile("tcgen05.ld.sync.aligned.32x32b.x1.b32 {%0}, [%1];" : "=r"(word) : "r"(columns));
  // COLUMNS-DAG: :[[#@LINE+1]]:{{.*}} column 32 of tensor memory is not allocated [out-of-bounds]
  PTX("tcgen05.st.sync.aligned.32x32b.x1.b32 [%0], {%1};", "r"(columns + 32), "r"(word));
}

__global__ void awaitOtherPhase() {
  __shared__ uint64_t full;
  initialise(&full, 1);
  EXPECT_BYTES(&full, 0);
  // PHASE: :[[#@LINE+1]]:{{.*}} expects 1 of its 1 arrivals; {{.*}} parity 0 {{.*}} [deadlock]
  AWAIT(&full, 1);
}

int main(int, char** words) {
  const int which = atoi(words[1]);
  if (which < 2) load<<<1, 1>>>({}, which == 0 ? nullptr : managed<char>(256));
  if (which == 2 || which == 3) useColumns<<<1, 32>>>(which == 2);
  if (which == 4) awaitOtherPhase<<<1, 1>>>();
  if (which == 5) load<<<1, 1>>>({}, static_cast<char*>(memset(managed<char>(256), 1, 1)));
  cudaDeviceSynchronize();
}
