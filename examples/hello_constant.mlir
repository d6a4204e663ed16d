// The kernel gets 42 from inline PTX, prints it, and stores it for the host.
//
//   lockstep run examples/hello_constant.mlir --kernel hello_constant --block 2 --arg 'u32[2]'
module {
  llvm.mlir.global private constant @format("device: %d\0A\00")
  llvm.func @vprintf(!llvm.ptr, !llvm.ptr) -> i32
  // Becomes the intrinsic llvm.nvvm.read.ptx.sreg.tid.x.
  llvm.func @llvm_nvvm_read_ptx_sreg_tid_x() -> i32

  llvm.func @hello_constant(%out: !llvm.ptr) attributes {gpu_kernel} {
    %answer = llvm.inline_asm has_side_effects "mov.u32 $0, 42;", "=r" : () -> i32

    %one = llvm.mlir.constant(1 : i32) : i32
    %arguments = llvm.alloca %one x i32 {alignment = 8} : (i32) -> !llvm.ptr
    llvm.store %answer, %arguments : i32, !llvm.ptr
    %format = llvm.mlir.addressof @format : !llvm.ptr
    %printed = llvm.call @vprintf(%format, %arguments) : (!llvm.ptr, !llvm.ptr) -> i32

    %thread = llvm.call @llvm_nvvm_read_ptx_sreg_tid_x() : () -> i32
    %slot = llvm.getelementptr %out[%thread] : (!llvm.ptr, i32) -> !llvm.ptr, i32
    llvm.store %answer, %slot : i32, !llvm.ptr
    llvm.return
  }
}
