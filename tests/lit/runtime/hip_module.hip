// HIP's module API loads code that was built on its own.
//
// RUN: lockstep build %s --target gfx1100 --emit module -o %t.hsaco
// RUN: lockstep run %s --target gfx1100 -- %t.hsaco | FileCheck %s
// CHECK: 42 hipErrorNotFound 32
//
// RUN: lockstep build %s --target gfx1100 --wave64 -o %t && %t %t.hsaco | FileCheck %s --check-prefix=WIDE
// WIDE: 42 hipErrorNotFound 64
#include <hip/hip_runtime.h>

#include <cstdio>

extern "C" __global__ void add(int* cell, int amount) { *cell += amount; }

int main(int, char** arguments) {
  struct {
    int* cell;
    int amount;
  } packed = {nullptr, 2};
  size_t size = sizeof packed;
  void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   HIP_LAUNCH_PARAM_END};
  hipModule_t module;
  hipFunction_t function;
  if (hipHostMalloc(&packed.cell, sizeof(int)) || hipModuleLoad(&module, arguments[1]) ||
      hipModuleGetFunction(&function, module, "add"))
    return 1;
  *packed.cell = 40;
  if (hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra) ||
      hipDeviceSynchronize())
    return 1;
  const bool absent = hipModuleGetFunction(&function, module, "subtract") == hipErrorNotFound;
  hipDeviceProp_t properties;
  if (hipGetDeviceProperties(&properties, 0)) return 1;
  printf("%d %s %d\n", *packed.cell, absent ? "hipErrorNotFound" : "found", properties.warpSize);
}
