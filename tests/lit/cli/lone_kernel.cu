// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: lockstep run %s --kernel fill --grid 2 --block 5,2 --arg 'f32[4,5]' --arg f32=0.5 \
// RUN:   | FileCheck %s --check-prefix=FILL
// FILL: arg 0: f32[4,5] = 0 0.5 1 1.5 2 2.5 3 3.5 ... 6 6.5 7 7.5 8 8.5 9 9.5

// RUN: lockstep run %s --kernel fill --block 4 --arg 'f32[4]' --arg f32=2 --save 0=a.npy | count 0
// RUN: lockstep build %s -o k.ptx && lockstep build %s --target gfx1100 -o k.hsaco
// DEFINE: %{reverse} = --kernel 'reverse<float>' --block 4 --shared 16 --arg a.npy --arg i8=-1,f64=10
// RUN: lockstep run k.ptx %{reverse} | FileCheck %s --check-prefix=REVERSE
// RUN: lockstep run k.hsaco %{reverse} | FileCheck %s --check-prefix=REVERSE
// REVERSE: arg 0: f32[4] = 4 6 8 10

// RUN: %status 2 lockstep run k.ptx --kernel reverse 2>&1 | FileCheck %s --check-prefix=SEVERAL
// SEVERAL:      several kernels are called 'reverse'; choose one of:
// SEVERAL-NEXT: demo::reverse<float>(float*, Affine)
// SEVERAL-NEXT: demo::reverse<int>(int*, Affine)

// DEFINE: %{fill} = lockstep run k.ptx --kernel fill --arg 'f32[4]'
// RUN: %status 2 %{fill} 2>&1 | grep -F "takes 2 arguments (of 8, 4 bytes), not 1"
// RUN: %status 2 %{fill} --arg f64=1 2>&1 | grep "(argument 1): the kernel takes f32 here"
// RUN: %status 2 %{fill} --arg f32=1,f32=2 2>&1 | grep "argument 1 of .* must have 4 bytes, not 8"
// RUN: %status 2 %{fill} --arg 1 2>&1 | grep "expected a scalar such as f32=2.5"
// RUN: %status 2 %{fill} --arg f32=1 --save 1=b.npy 2>&1 | grep "argument 1 is not a buffer"
// RUN: %status 2 %{fill} --arg f32=1 --block 64,64 2>&1 | grep "allows 1024 threads in a block"
// RUN: %status 2 %{fill} --arg f32=1 --shared 999999 2>&1 | grep "more shared memory than .* 999999 dynamic"
// RUN: %status 1 lockstep run k.ptx --kernel fill --arg u64=0 --arg f32=1 2>&1 | grep "fill.* failed"

// RUN: sed 's/^.address_size 64/.address_size ?/' k.ptx > bad.ptx
// RUN: %status 2 lockstep run bad.ptx --kernel fill 2>&1 | grep 'bad.ptx:7:[0-9]*: error'
// RUN: head -c 1000 k.hsaco > cut.hsaco
// RUN: %status 2 lockstep run cut.hsaco --kernel fill 2>&1 | grep cut.hsaco

struct Affine {
  signed char scale;
  double offset;
};

__global__ void fill(float* out, float step) {
  const int i = (blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out[i] = i * step;
}

namespace demo {
template <class T>
__global__ void reverse(T* data, Affine map) {
  extern __shared__ float tile[];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x] * map.scale + map.offset;
}
template __global__ void reverse(float*, Affine);
template __global__ void reverse(int*, Affine);
}  // namespace demo
