; Inlining leaves a choice between two null pointers, which meets a pointer to global memory.
; RUN: %everywhere %s --arg 'i32[1]' --arg i32=1 | FileCheck %s
; CHECK-COUNT-3: i32[1] = 7

@cell = addrspace(1) global i32 7

define linkonce_odr ptr @choose(ptr %one, ptr %other) alwaysinline {
entry:
  br label %loop
loop:
  %last = phi ptr [ %one, %entry ], [ %chosen, %loop ]
  %word = load volatile i32, ptr addrspace(1) @cell
  %keeps = icmp eq i32 %word, 3
  %chosen = select i1 %keeps, ptr %last, ptr %other
  %again = icmp ugt i32 %word, 9
  br i1 %again, label %loop, label %end
end:
  ret ptr %chosen
}

define void @read(ptr %out, i32 %number) "gpu_kernel" {
entry:
  %isOne = icmp eq i32 %number, 1
  br i1 %isOne, label %end, label %nulls
nulls:
  %null = call ptr @choose(ptr null, ptr null)
  br label %end
end:
  %place = phi ptr [ %null, %nulls ], [ addrspacecast (ptr addrspace(1) @cell to ptr), %entry ]
  %value = load volatile i32, ptr %place
  store i32 %value, ptr %out
  ret void
}
