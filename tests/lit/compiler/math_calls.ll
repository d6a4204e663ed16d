; Maths intrinsics become calls of the device library, never the hardware's approximations.
; RUN: lockstep build %s -O0 --emit ll -o - | FileCheck %s
; RUN: lockstep build %s --emit module -o - | FileCheck %s --check-prefix=PTX
; RUN: lockstep build %s --target gfx1100 --emit asm -o - | FileCheck %s --check-prefix=AMD
; PTX-NOT: sin.approx
; PTX-NOT: .extern
; AMD-NOT: v_sin_f32

define void @k(ptr %out, float %x, <2 x half> %pair, double %d, i32 %n) "gpu_kernel" {
; CHECK-LABEL: void @k(
; CHECK: call float @__lockstep_sinf(float %x)
  %sin = call float @llvm.sin.f32(float %x)
  store volatile float %sin, ptr %out
; CHECK: call double @__lockstep_fmod(double %d, double 3.0
  %rem = frem double %d, 3.0
  store volatile double %rem, ptr %out
; CHECK-COUNT-2: call float @__lockstep_expf(
  %exp = call <2 x half> @llvm.exp.v2f16(<2 x half> %pair)
  store volatile <2 x half> %exp, ptr %out
; CHECK: call double @__lockstep_pow(
  %power = call float @llvm.powi.f32.i32(float %x, i32 %n)
  store volatile float %power, ptr %out
; CHECK: call float @llvm.round.f32(
; CHECK: call i64 @llvm.fptosi.sat.i64.f32(
  %nearest = call i64 @llvm.lround.i64.f32(float %x)
  store volatile i64 %nearest, ptr %out
  ret void
}
; CHECK: define internal {{.*}} @__lockstep_sinf(
