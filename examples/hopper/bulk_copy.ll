; Writes 32 squares, and reverses them by way of a bulk copy to shared memory. A front end that
; cannot put dots in a name calls LLVM's intrinsics with underscores.
;
;   lockstep run bulk_copy.ll --target sm_90 --block 32 --arg 'u32[32]'

@tile = internal addrspace(3) global [32 x i32] undef, align 16
@barrier = internal addrspace(3) global i64 undef, align 8

declare i32 @llvm_nvvm_read_ptx_sreg_tid_x()
declare i1 @llvm_nvvm_mbarrier_try_wait_parity_scope_cta_space_cta(ptr addrspace(3), i32)
declare i64 @llvm_nvvm_mbarrier_arrive_expect_tx_scope_cta_space_cta(ptr addrspace(3), i32)
declare void @llvm_nvvm_mbarrier_init_shared(ptr addrspace(3), i32)
declare void @llvm_nvvm_cp_async_bulk_global_to_shared_cta(
    ptr addrspace(3), ptr addrspace(3), ptr addrspace(1), i32, i64, i1)
declare void @llvm_nvvm_fence_proxy_async()
declare void @lockstep_barrier()

define void @reverse(ptr addrspace(1) %words) "gpu_kernel" {
  %thread = call i32 @llvm_nvvm_read_ptx_sreg_tid_x()
  %own = getelementptr i32, ptr addrspace(1) %words, i32 %thread
  %square = mul i32 %thread, %thread
  store i32 %square, ptr addrspace(1) %own
  call void @llvm_nvvm_fence_proxy_async()
  call void @lockstep_barrier()
  %leads = icmp eq i32 %thread, 0
  br i1 %leads, label %copy, label %meet

copy:
  call void @llvm_nvvm_mbarrier_init_shared(ptr addrspace(3) @barrier, i32 1)
  call i64 @llvm_nvvm_mbarrier_arrive_expect_tx_scope_cta_space_cta(ptr addrspace(3) @barrier, i32 128)
  call void @llvm_nvvm_cp_async_bulk_global_to_shared_cta(
      ptr addrspace(3) @tile, ptr addrspace(3) @barrier, ptr addrspace(1) %words, i32 128, i64 0, i1 0)
  br label %meet

meet:
  call void @lockstep_barrier()
  br label %wait

wait:
  %done = call i1 @llvm_nvvm_mbarrier_try_wait_parity_scope_cta_space_cta(ptr addrspace(3) @barrier, i32 0)
  br i1 %done, label %store, label %wait

store:
  %mirror = sub i32 31, %thread
  %from = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %word = load i32, ptr addrspace(3) %from
  store i32 %word, ptr addrspace(1) %own
  ret void
}
