// One program uses NVIDIA's driver where that can run its code, and otherwise the virtual GPU.
//
// RUN: rm -rf %t && mkdir %t
// RUN: clang -w -shared -fPIC -I%share/include %S/Inputs/stand_in_driver.c -o %t/libcuda.so.1
// RUN: lockstep build %s --target sm_80 -o %t/fits
// RUN: lockstep build %s --target sm_90 -o %t/too-new
// RUN: export LD_LIBRARY_PATH=%t LOCKSTEP_DEVICE=auto
//
// RUN: %t/fits | FileCheck %s --check-prefix=REAL
// REAL: the GPU runs say<<<2, 1>>>(42)
//
// RUN: env LOCKSTEP_DEVICE=virtual %t/fits | FileCheck %s --check-prefix=VIRTUAL
// RUN: env NO_GPU=1 %t/fits | FileCheck %s --check-prefix=VIRTUAL
// RUN: env LOCKSTEP_VERBOSE=1 %t/too-new 2>&1 | FileCheck %s --check-prefixes=WHY,VIRTUAL
// WHY: device: the virtual GPU (loading the program's device code on the GPU failed
// VIRTUAL: block 0 says 42
// VIRTUAL-NEXT: block 1 says 42
//
// RUN: not env LOCKSTEP_DEVICE=gpu %t/too-new 2>&1 | FileCheck %s --check-prefix=INSISTS
// INSISTS: error: cannot use a real GPU: loading the program's device code
//
// RUN: not env LOCKSTEP_DEVICE=virtual LOCKSTEP_THREADS=lots %t/fits 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: LOCKSTEP_THREADS is 'lots'; choose a number
#include <cstdio>

extern "C" __global__ void say(int value) { printf("block %d says %d\n", blockIdx.x, value); }

int main() {
  say<<<2, 1>>>(42);
  return cudaDeviceSynchronize() != cudaSuccess;
}
