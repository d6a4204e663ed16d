; RUN: lockstep build %s --emit asm -o - | FileCheck %s

; CHECK-LABEL: .entry ordered(
; CHECK:      fence.sc.sys
; CHECK:      atom{{.*}}.max.u32
; CHECK-NEXT: fence.{{acq_rel|acquire}}.sys
define void @ordered(ptr %p) "gpu_kernel" {
  atomicrmw umax ptr %p, i32 1 seq_cst
  ret void
}

; CHECK-LABEL: .entry relaxed(
; CHECK-NOT: fence
define void @relaxed(ptr %p) "gpu_kernel" {
  atomicrmw umax ptr %p, i32 1 monotonic
  ret void
}
