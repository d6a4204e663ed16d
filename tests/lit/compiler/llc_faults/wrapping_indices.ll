; A sum is cut short and extended again: 127 + 3 is -126 in a byte.
; RUN: %everywhere %s --arg 'i8[128]' --arg i32=127 --arg 'i32[1]' | FileCheck %s
; CHECK-COUNT-3: i8[128] = 0 7 0

define void @mark(ptr %data, i32 %number, ptr %whole) "gpu_kernel" {
  %last = getelementptr i8, ptr %data, i64 127
  %kept = and i32 %number, 127
  %sum = add nuw nsw i32 %kept, 3
  store volatile i32 %sum, ptr %whole
  %narrow = trunc i32 %sum to i8
  store volatile i8 %narrow, ptr %whole
  %index = sext i8 %narrow to i64
  %place = getelementptr i8, ptr %last, i64 %index
  store i8 7, ptr %place
  ret void
}
