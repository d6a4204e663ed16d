; A trap that ends its block, before code with an instruction that llc expands late.
; RUN: lockstep run %s --target gfx1100 --arg 'i64[1]' --arg i32=1 --arg i64=5 | grep '= 12$'

define void @k(ptr addrspace(1) %out, i32 %isFine, i64 %number) "gpu_kernel" {
  %fails = icmp eq i32 %isFine, 0
  br i1 %fails, label %trap, label %rest, !prof !{!"branch_weights", i32 100, i32 1}
trap:
  call void @llvm.trap()
  br label %rest
rest:
  %sum = add i64 %number, 7
  store i64 %sum, ptr addrspace(1) %out
  ret void
}
