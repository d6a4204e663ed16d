// nvcc's manual: -ftz flushes in intrinsics too, and each option overrides --use_fast_math.
// RUN: lockstep run %s -I %inputs --use_fast_math | FileCheck %s --check-prefix=FLUSHED
// RUN: lockstep run %s -I %inputs --ftz=true | FileCheck %s --check-prefix=FLUSHED
// RUN: lockstep run %s -I %inputs | FileCheck %s --check-prefix=KEPT
// RUN: lockstep run %s -I %inputs --use_fast_math --ftz=false | FileCheck %s --check-prefix=KEPT
// FLUSHED: 0 0 -inf inf
// KEPT: 1e-40 1e-40 -92.1 1e+20
//
// RUN: lockstep-nvcc -I %inputs -ptx %s -o - --use_fast_math -prec-div=true | grep div.rn.ftz.f32
// RUN: lockstep-nvcc -I %inputs -ptx %s -o - -prec-div=false | grep div.full.f32
// RUN: lockstep-nvcc -I %inputs -ptx %s -o - --use_fast_math | grep div.approx.ftz.f32
#include "lanes.h"

__global__ void compute(float* x) {
  const float tiny = x[0], one = x[1];
  x[0] = __fmul_rn(tiny, one);
  x[1] = tiny / one;
  x[2] = logf(tiny);
  x[3] = rsqrtf(tiny);
}

int main() {
  float* x = managed<float>({1e-40F, 1});
  compute<<<1, 1>>>(x);
  assert(outcome() == cudaSuccess);
  printf("%.3g %.3g %.3g %.3g\n", x[0], x[1], x[2], x[3]);
}
