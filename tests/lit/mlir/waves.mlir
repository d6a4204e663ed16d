// Indices and collective operations. The results are the same for 32 and 64 lanes.
gpu.module @kernels {
  // RUN: %kernel %s indices --grid 2,3,4 --block 16,4,3
  // indices: thread 15 3 2 of 16 4 3, block 1 2 3 of 2 3 4, at 31 11 11, number 191 of 192
  gpu.func @indices() kernel {
    %tx = gpu.thread_id x
    %ty = gpu.thread_id y
    %tz = gpu.thread_id z
    %sx = gpu.block_dim x
    %sy = gpu.block_dim y
    %sz = gpu.block_dim z
    %bx = gpu.block_id x
    %by = gpu.block_id y
    %bz = gpu.block_id z
    %gx = gpu.grid_dim x
    %gy = gpu.grid_dim y
    %gz = gpu.grid_dim z
    %x = gpu.global_id x
    %y = gpu.global_id y
    %z = gpu.global_id z
    %lane = gpu.lane_id
    %wave = gpu.subgroup_id : index
    %waves = gpu.num_subgroups : index
    %size = gpu.subgroup_size : index
    %first = index.mul %wave, %size
    %number = index.add %first, %lane
    %count = index.mul %waves, %size
    %sum = affine.apply affine_map<(x, y, z) -> (x + y + z)>(%x, %y, %z)
    %most = index.constant 53
    %last = index.cmp eq(%sum, %most)
    scf.if %last {
      gpu.printf "thread %lld %lld %lld of %lld %lld %lld, block %lld %lld %lld of %lld %lld %lld, at %lld %lld %lld, number %lld of %lld\n",
        %tx, %ty, %tz, %sx, %sy, %sz, %bx, %by, %bz, %gx, %gy, %gz, %x, %y, %z, %number, %count
        : index, index, index, index, index, index, index, index, index, index, index, index, index, index, index, index, index
    }
    gpu.return
  }

  // RUN: %kernel %s shuffles --block 4 --arg 'f64[4]' --arg 'i8[4]' --arg 'f16[8]' --arg 'i32[4]' --arg 'i32[4]' --arg 'i32[4]'
  // shuffles:      arg 0: f64[4] = 3 2 1 0
  // shuffles-NEXT: arg 1: i8[4] = -1 0 1 2
  // shuffles-NEXT: arg 2: f16[8] = 2 2 2 2 2 2 2 2
  // shuffles-NEXT: arg 3: i32[4] = 2 3 -1 -1
  // shuffles-NEXT: arg 4: i32[4] = 1 2 3 0
  // shuffles-NEXT: arg 5: i32[4] = 0 0 2 2
  gpu.func @shuffles(%xor: memref<4xf64>, %up: memref<4xi8>, %idx: memref<4xvector<2xf16>>,
                     %down: memref<4xi32>, %rotated: memref<4xi32>, %first: memref<4xi32>) kernel {
    %x = gpu.thread_id x
    %c1 = arith.constant 1 : i32
    %c2 = arith.constant 2 : i32
    %c3 = arith.constant 3 : i32
    %width = arith.constant 4 : i32
    %own = arith.index_cast %x : index to i32

    %double = arith.sitofp %own : i32 to f64
    %0:2 = gpu.shuffle xor %double, %c3, %width : f64
    memref.store %0#0, %xor[%x] : memref<4xf64>

    %byte = arith.trunci %own : i32 to i8
    %none8 = arith.constant -1 : i8
    %1:2 = gpu.shuffle up %byte, %c1, %width : i8
    %below = arith.select %1#1, %1#0, %none8 : i8
    memref.store %below, %up[%x] : memref<4xi8>

    %half = arith.sitofp %own : i32 to f16
    %pair = vector.broadcast %half : f16 to vector<2xf16>
    %2:2 = gpu.shuffle idx %pair, %c2, %width : vector<2xf16>
    memref.store %2#0, %idx[%x] : memref<4xvector<2xf16>>

    %none = arith.constant -1 : i32
    %3:2 = gpu.shuffle down %own, %c2, %width : i32
    %above = arith.select %3#1, %3#0, %none : i32
    memref.store %above, %down[%x] : memref<4xi32>

    %4:2 = gpu.rotate %own, 1, 4 : i32
    memref.store %4#0, %rotated[%x] : memref<4xi32>

    %is_late = arith.cmpi sge, %own, %c2 : i32
    scf.if %is_late {
      %5 = gpu.subgroup_broadcast %own, first_active_lane : i32
      memref.store %5, %first[%x] : memref<4xi32>
    }
    gpu.return
  }

  // The block ends in a partial wave. Threads 3 and 99 print.
  // RUN: %kernel %s reductions --block 100
  // reductions-DAG: 3: four 6, alternate 4, odd 7, block 4950, most 99.0, least 0
  // reductions-DAG: 99: four 390, alternate 196, odd 99, block 4950, most 99.0, least 0
  gpu.func @reductions() kernel {
    %x = gpu.thread_id x
    %own = arith.index_cast %x : index to i32
    %wide = arith.index_cast %x : index to i64
    %real = arith.sitofp %own : i32 to f32
    %four = gpu.subgroup_reduce add %own uniform cluster(size = 4) : (i32) -> i32
    %alternate = gpu.subgroup_reduce add %wide uniform cluster(size = 2, stride = 2) : (i64) -> i64
    %block = gpu.all_reduce add %wide uniform {} : (i64) -> i64
    %most = gpu.all_reduce maxnumf %real uniform {} : (f32) -> f32
    %least = gpu.all_reduce %own uniform {
    ^bb0(%left: i32, %right: i32):
      %less = arith.minsi %left, %right : i32
      gpu.yield %less : i32
    } : (i32) -> i32
    %is_odd = arith.trunci %own : i32 to i1
    scf.if %is_odd {
      %odd = gpu.subgroup_reduce maxui %own cluster(size = 8) : (i32) -> i32
      %c3 = arith.constant 3 : i32
      %c96 = arith.constant 96 : i32
      %rest = arith.remui %own, %c96 : i32
      %prints = arith.cmpi eq, %rest, %c3 : i32
      scf.if %prints {
        gpu.printf "%d: four %d, alternate %lld, odd %d, block %lld, most %.1f, least %d\n",
          %own, %four, %alternate, %odd, %block, %most, %least : i32, i32, i64, i32, i64, f32, i32
      }
    }
    gpu.return
  }
}
