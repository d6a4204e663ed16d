; -1 scaled by 2^-55 underflows to -0, which is 0x8000 as a half.
; RUN: lockstep run %s --kernel scale --grid 1 --block 1 --arg 'u32[1]' --arg f32=-1 --arg i32=-55 | FileCheck %s
; CHECK: 32768

define void @scale(ptr %out, float %x, i32 %exponent) "gpu_kernel" {
  %narrow = fptrunc float %x to half
  %scaled = call half @llvm.ldexp.f16.i32(half %narrow, i32 %exponent)
  store half %scaled, ptr %out
  ret void
}
