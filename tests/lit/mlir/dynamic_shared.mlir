// RUN: %everywhere %s --shared 200 --arg 'i64[1]' | FileCheck %s
// CHECK-COUNT-3: i64[1] = 200
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @measure(%out: memref<1xindex>) workgroup(%fixed: memref<3xi8, #gpu.address_space<workgroup>>) kernel {
      %0 = arith.constant 0 : index
      %one = arith.constant 1 : i8
      %own = gpu.thread_id x
      %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      memref.store %one, %fixed[%own] : memref<3xi8, #gpu.address_space<workgroup>>
      memref.store %one, %bytes[%own] : memref<?xi8, #gpu.address_space<workgroup>>
      gpu.barrier
      %first = memref.load %fixed[%0] : memref<3xi8, #gpu.address_space<workgroup>>
      %factor = arith.index_cast %first : i8 to index
      %size = memref.dim %bytes, %0 : memref<?xi8, #gpu.address_space<workgroup>>
      %product = arith.muli %size, %factor : index
      memref.store %product, %out[%0] : memref<1xindex>
      gpu.return
    }
  }
}
