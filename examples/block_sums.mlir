// Each block adds up the squares of its threads' numbers. It builds for either target:
//
//   lockstep run examples/block_sums.mlir --target gfx1100 --grid 2 --block 64 --arg 'f32[2]' --arg u64=2
gpu.module @kernels {
  gpu.func @block_sums(%sums: memref<?xf32>) kernel {
    %index = gpu.global_id x
    %number = arith.index_cast %index : index to i32
    %real = arith.sitofp %number : i32 to f32
    %square = arith.mulf %real, %real : f32
    %sum = gpu.all_reduce add %square uniform {} : (f32) -> f32

    %thread = gpu.thread_id x
    %zero = arith.constant 0 : index
    %is_first = arith.cmpi eq, %thread, %zero : index
    scf.if %is_first {
      %block = gpu.block_id x
      memref.store %sum, %sums[%block] : memref<?xf32>
    }
    gpu.return
  }
}
