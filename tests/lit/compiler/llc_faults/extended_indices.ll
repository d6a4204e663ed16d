; Two indices whose narrow forms differ by a constant need not do so once they are extended.
; RUN: for target in sm_80 gfx1100; do \
; RUN:   lockstep run %s --target $target --arg 'i32[4]' --arg i32=0 | FileCheck %s || exit; done
; CHECK: i32[4] = 0 7 9 0

define void @mark(ptr %data, i32 %number) "gpu_kernel" {
  %middle = getelementptr i32, ptr %data, i64 2
  %zero = icmp eq i32 %number, 0
  %nonzero = xor i1 %zero, true
  %back = sext i1 %zero to i64
  %stay = sext i1 %nonzero to i64
  %first = getelementptr i32, ptr %middle, i64 %back
  %second = getelementptr i32, ptr %middle, i64 %stay
  store i32 7, ptr %first
  store i32 9, ptr %second
  ret void
}
