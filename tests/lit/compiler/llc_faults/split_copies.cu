// A copy of a float4 is one access, also through a cast of an array, as with nvcc.
// RUN: lockstep build %s --target sm_80 --emit asm -o - | FileCheck %s
// CHECK: st.shared.{{v4.b32|v2.b64}}
// CHECK: ld.shared.{{v4.b32|v2.b64}}
__global__ void exchange(float4* data) {
  __shared__ float tile[1024];
  reinterpret_cast<float4*>(tile)[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = *reinterpret_cast<float4*>(&tile[(threadIdx.x ^ 32) * 4]);
}
