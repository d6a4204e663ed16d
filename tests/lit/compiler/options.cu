// RUN: lockstep build %s --emit asm -o - | FileCheck %s --check-prefixes=CHECK,FUSED,EXACT --implicit-check-not=.loc
// RUN: lockstep build %s --emit asm -o - -g | FileCheck %s --check-prefix=LINES
// RUN: lockstep build %s --emit asm -o - --fmad=false --use_fast_math -DSCALE=5 -std=c++20 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,APART,FAST

#if !defined(__LOCKSTEP__) || !defined(__LOCKSTEP_NVIDIA__) || __LOCKSTEP_WAVE_SIZE__ != 32
#error the macros that name the compiler and the target are missing
#endif
#ifdef SCALE
static_assert(SCALE == 5 && __cplusplus == 202002);
#else
static_assert(__cplusplus == 201703);
#endif

__device__ float unused(float x) { return x; }

// CHECK-NOT: unused
// CHECK: .entry k(
extern "C" __global__ void k(float* p) {
  // FUSED: fma.rn.f32
  // APART: mul.rn.ftz.f32
  // LINES: .loc 1 [[@LINE+1]]
  p[0] = p[1] * p[2] + p[3];
  // EXACT: div.rn.f32
  // FAST: div.approx.ftz.f32
  p[4] = p[5] / p[6];
}

// CHECK-LABEL: .entry punned(
// CHECK: ld.global
extern "C" __global__ void punned(int* bits, float* value) {
  *bits = 1;
  *value = 2;
  bits[1] = *bits;
}
// LINES: .file 1 "{{.*}}options.cu"
