// A program linked with -lcuda calls whichever driver the runtime would.
// RUN: rm -rf %t && mkdir %t
// RUN: clang -w -shared -fPIC -I%share/include %S/Inputs/stand_in_driver.c -o %t/libcuda.so.1
// RUN: lockstep build %s -lcuda -o %t/program
// RUN: env LD_LIBRARY_PATH=%t LOCKSTEP_DEVICE=auto %t/program | FileCheck %s --check-prefix=REAL
// RUN: env LD_LIBRARY_PATH=%t LOCKSTEP_DEVICE=auto NO_GPU=1 %t/program | FileCheck %s
// REAL: the GPU runs say<<<2, 5>>>(42)
// CHECK: before cuInit 3, after 0
#include <cuda.h>

#include <cstdio>

int main() {
  int devices = 0, value = 42;
  const CUresult before = cuDeviceGetCount(&devices);
  cuInit(0);
  printf("before cuInit %d, after %d\n", before, cuDeviceGetCount(&devices));
  void* arguments[] = {&value};
  cuLaunchKernel((CUfunction) "say", 2, 1, 1, 5, 1, 1, 0, nullptr, arguments, nullptr);
}
