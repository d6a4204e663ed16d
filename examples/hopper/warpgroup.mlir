// Each block of a cluster of two multiplies matrices of halves with wgmma, and gives one element.
// A holds the block's rank plus one and B holds twos, so the sums are 128 and 256.
//
//   lockstep run warpgroup.mlir --target sm_90a --grid 2 --block 128 --arg 'f32[2]' --arg 'u8[128]'

!tile = memref<64x64xf16, 3>
!map = !nvgpu.tensormap.descriptor<tensor = !tile, swizzle = swizzle_128b, l2promo = none,
                                   oob = zero, interleave = none>
!operand = !nvgpu.warpgroup.descriptor<tensor = !tile>
!sums = !nvgpu.warpgroup.accumulator<fragmented = vector<64x64xf32>>

gpu.module @kernels {
  // Only the type of %layout is used here. nvgpu.tma.async.load would read the map itself.
  gpu.func @multiply(%out: memref<2xf32>, %layout: !map) kernel
      attributes {nvvm.cluster_dim = array<i32: 2, 1, 1>} {
    %a = memref.alloc() {alignment = 1024} : !tile
    %b = memref.alloc() {alignment = 1024} : !tile
    %c = memref.alloc() : memref<64x64xf32, 3>
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %size = arith.constant 64 : index
    %two = arith.constant 2.0 : f16
    %thread = gpu.thread_id x
    %rank = gpu.cluster_block_id x
    %count = arith.addi %rank, %one : index
    %word = arith.index_cast %count : index to i32
    %element = arith.sitofp %word : i32 to f16
    %fills = arith.cmpi ult, %thread, %size : index
    scf.if %fills {
      scf.for %row = %zero to %size step %one {
        memref.store %element, %a[%row, %thread] : !tile
        memref.store %two, %b[%row, %thread] : !tile
      }
    }
    nvvm.fence.proxy {kind = #nvvm.proxy_kind<async>}
    gpu.barrier

    %left = nvgpu.warpgroup.generate.descriptor %a, %layout : !tile, !map -> !operand
    %right = nvgpu.warpgroup.generate.descriptor %b, %layout : !tile, !map -> !operand
    %zeros = nvgpu.warpgroup.mma.init.accumulator -> !sums
    %sums = nvgpu.warpgroup.mma %left, %right, %zeros {transposeB, waitGroup = 0 : i64}
        : !operand, !operand, !sums -> !sums
    nvgpu.warpgroup.mma.store %sums, %c : !sums to memref<64x64xf32, 3>
    gpu.barrier

    %leads = arith.cmpi eq, %thread, %zero : index
    scf.if %leads {
      %sum = memref.load %c[%one, %one] : memref<64x64xf32, 3>
      memref.store %sum, %out[%rank] : memref<2xf32>
    }
    gpu.return
  }
}
