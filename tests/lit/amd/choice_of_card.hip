// With a stand-in for ROCm, programs and lone kernels go to the card if their code is for it.
// RUN: rm -rf %t && mkdir -p %t/lib
// RUN: clang -shared -fPIC -I%share/include %S/Inputs/stand_in_rocm.c -o %t/lib/libamdhip64.so.6 \
// RUN:   -L%lib -lcuda -Wl,-rpath,%lib,-Bsymbolic
// RUN: export ROCM_PATH=%t LOCKSTEP_DEVICE=auto
// RUN: lockstep doctor | grep -F 'Stand-in (gfx1100), through ROCm'
// RUN: lockstep run %s 2>&1 | FileCheck %s --check-prefixes=CARD,CHECK
// RUN: lockstep run %s --kernel twice --grid 1 --block 2 --arg 'i32[2]' --device gpu | FileCheck %s --check-prefix=LONE
// RUN: lockstep run %s --target gfx1201 2>&1 | FileCheck %s --implicit-check-not='the card'
// RUN: env NO_GPU=1 lockstep run %s --target gfx1100 2>&1 | FileCheck %s --implicit-check-not='the card'
// RUN: env NO_GPU=1 lockstep run %s --target gfx1100 --device gpu 2>&1 | FileCheck %s --check-prefix=NONE
#include <hip/hip_runtime.h>

__global__ void twice(int* values) {
  assert(values[threadIdx.x] < 6);
  values[threadIdx.x] *= 2;
  if (threadIdx.x == 0) printf("now %d\n", *values);
}

int main() {
  int value = 3, *values;
  hipMalloc(&values, sizeof value);
  hipMemcpy(values, &value, sizeof value, hipMemcpyHostToDevice);
  for (int round = 0; round < 2; ++round) {
    twice<<<1, 1>>>(values);
    puts(hipGetErrorName(hipDeviceSynchronize()));
    fflush(stdout);
  }
}

// CARD: the card runs <<<1, 1>>>
// CHECK: now 6
// CHECK: hipSuccess
// CHECK: hipErrorAssert

// LONE: the card runs <<<1, 2>>>
// LONE: arg 0: i32[2] = 0 0

// NONE: cannot use a real GPU: ROCm finds no GPU
