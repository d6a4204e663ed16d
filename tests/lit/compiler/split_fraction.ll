; llvm.modf is computed in line. The expected values are those of C's modf.
; DEFINE: %{modf} = lockstep run %s --arg 'f32[2]' --arg
; RUN: %{modf} f32=-2.75 | grep -F '= -0.75 -2'
; RUN: %{modf} f32=-3 | grep -F '= -0 -3'
; RUN: %{modf} f32=inf --target gfx1100 | grep -F '= 0 inf'

define void @k(ptr %out, float %x) "gpu_kernel" {
  %parts = call {float, float} @llvm.modf.f32(float %x)
  store {float, float} %parts, ptr %out
  ret void
}
