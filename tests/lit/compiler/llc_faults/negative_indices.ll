; A narrow index wraps, and a constant is added to it afterwards: 96 + 38 is -122 in a byte.
; RUN: %everywhere %s --arg 'i8[256]' --arg i32=12 | FileCheck %s
; CHECK-COUNT-3: i8[256] = 0 0 7 0 0 0 9 0 ...

define void @mark(ptr %data, i32 %number) "gpu_kernel" {
  %middle = getelementptr inbounds i8, ptr %data, i64 124
  %scaled = shl nuw nsw i32 %number, 3
  %kept = and i32 %scaled, 8176
  %sum = add nuw nsw i32 %kept, 38
  %wide = zext nneg i32 %sum to i64
  %narrow = trunc i64 %wide to i8
  %index = sext i8 %narrow to i64
  %first = getelementptr inbounds i8, ptr %middle, i64 %index
  store i8 7, ptr %first
  %second = getelementptr inbounds i8, ptr %first, i64 4
  store i8 9, ptr %second
  ret void
}
