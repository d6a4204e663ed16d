; LLVM splits a structure of bit fields into variables like this one.
; RUN: %everywhere %s --arg 'i32[1]' | FileCheck %s
; CHECK-COUNT-3: i32[1] = 70000

@field = addrspace(1) global i24 70000

define void @read(ptr %out) "gpu_kernel" {
  %value = load i24, ptr addrspace(1) @field
  store i24 %value, ptr %out
  ret void
}
