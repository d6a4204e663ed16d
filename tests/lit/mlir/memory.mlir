// Parameters, and each kind of memory.
!shared = memref<8xi32, #gpu.address_space<workgroup>>
!bytes = memref<?xi8, #gpu.address_space<workgroup>>

gpu.module @kernels {
  memref.global "private" constant @primes : memref<4xi32> = dense<[2, 3, 5, 7]>
  memref.global "private" @declared : !shared = uninitialized

  // An address, then the two sizes.
  // RUN: %kernel %s sized --block 3,2 --arg 'i32[6]' --arg u64=2 --arg u64=3 --arg i32=10
  // sized: arg 0: i32[6] = 0 1 2 10 11 12
  gpu.func @sized(%out: memref<?x?xi32>, %step: i32) kernel {
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %column = arith.index_cast %x : index to i32
    %row = arith.index_cast %y : index to i32
    %start = arith.muli %row, %step : i32
    %value = arith.addi %start, %column : i32
    memref.store %value, %out[%y, %x] : memref<?x?xi32>
    gpu.return
  }

  // An address, the size, the stride and the offset.
  // RUN: %kernel %s strided --block 2 --arg 'i64[6]' --arg u64=2 --arg u64=3 --arg u64=1
  // strided: arg 0: i64[6] = 0 2 0 0 2 0
  gpu.func @strided(%out: memref<?xindex, strided<[?], offset: ?>, #gpu.address_space<global>>) kernel {
    %x = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %size = memref.dim %out, %c0 : memref<?xindex, strided<[?], offset: ?>, #gpu.address_space<global>>
    memref.store %size, %out[%x] : memref<?xindex, strided<[?], offset: ?>, #gpu.address_space<global>>
    gpu.return
  }

  // Each thread reads what its mirror image wrote.
  func.func private @mirror(%memory: !shared, %value: i32) -> i32 {
    %x = gpu.thread_id x
    memref.store %value, %memory[%x] : !shared
    gpu.barrier
    %other = affine.apply affine_map<(x) -> (7 - x)>(%x)
    %read = memref.load %memory[%other] : !shared
    %one = arith.constant 1 : i32
    %result = arith.shli %read, %one : i32
    return %result : i32
  }

  // Four mirrors, each of which doubles.
  // RUN: %kernel %s shared --block 8 --shared 48 --arg 'i32[8]'
  // shared: arg 0: i32[8] = 0 16 32 48 64 80 96 112
  gpu.func @shared(%out: memref<8xi32>) workgroup(%attributed: !shared) kernel {
    %x = gpu.thread_id x
    %c16 = arith.constant 16 : index
    %global = memref.get_global @declared : !shared
    %allocated = memref.alloc() : !shared
    %bytes = gpu.dynamic_shared_memory : !bytes
    %dynamic = memref.view %bytes[%c16][] : !bytes to !shared
    %0 = arith.index_cast %x : index to i32
    %1 = func.call @mirror(%attributed, %0) : (!shared, i32) -> i32
    %2 = func.call @mirror(%global, %1) : (!shared, i32) -> i32
    %3 = func.call @mirror(%allocated, %2) : (!shared, i32) -> i32
    %4 = func.call @mirror(%dynamic, %3) : (!shared, i32) -> i32
    memref.dealloc %allocated : !shared
    memref.store %4, %out[%x] : memref<8xi32>
    gpu.return
  }

  // Each thread copies the constants through its stack and the heap to a column.
  // RUN: %kernel %s copies --block 2 --arg 'i32[8]'
  // copies: arg 0: i32[8] = 2 2 3 3 5 5 7 7
  gpu.func @copies(%out: memref<4x2xi32>) private(%own: memref<4xi32, #gpu.address_space<private>>) kernel {
    %x = gpu.thread_id x
    %primes = memref.get_global @primes : memref<4xi32>
    memref.copy %primes, %own : memref<4xi32> to memref<4xi32, #gpu.address_space<private>>
    %heap = memref.alloc() : memref<4xi32>
    memref.copy %own, %heap : memref<4xi32, #gpu.address_space<private>> to memref<4xi32>
    %column = memref.subview %out[0, %x] [4, 1] [1, 1] : memref<4x2xi32> to memref<4xi32, strided<[2], offset: ?>>
    memref.copy %heap, %column : memref<4xi32> to memref<4xi32, strided<[2], offset: ?>>
    memref.dealloc %heap : memref<4xi32>
    gpu.return
  }

  // RUN: %kernel %s atomics --grid 2 --block 5 --arg 'f32[1]' --arg 'i32[1]'
  // atomics:      arg 0: f32[1] = 5
  // atomics-NEXT: arg 1: i32[1] = 1023
  gpu.func @atomics(%sum: memref<f32>, %bits: memref<1xi32>) kernel {
    %half = arith.constant 0.5 : f32
    %old = memref.atomic_rmw addf %half, %sum[] : (f32, memref<f32>) -> f32
    %c0 = arith.constant 0 : index
    %before = memref.generic_atomic_rmw %bits[%c0] : memref<1xi32> {
    ^bb0(%value: i32):
      %one = arith.constant 1 : i32
      %shifted = arith.shli %value, %one : i32
      %next = arith.ori %shifted, %one : i32
      memref.atomic_yield %next : i32
    }
    gpu.return
  }
}
