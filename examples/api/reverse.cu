// Reverses one block's elements through shared memory.
__global__ void reverse(int* data) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = data[threadIdx.x];
#ifndef FORGET_BARRIER
  __syncthreads();
#endif
  data[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}
