// A cast of dynamic shared bytes gives whole accesses, as it does with nvcc.
// RUN: lockstep build %s --target sm_80 --emit asm -o - | FileCheck %s
// CHECK-NOT: st.shared.b8
// CHECK: st.shared.b64
// CHECK-NOT: st.shared.b8

__global__ void fill(int offset, double value) {
  extern __shared__ char bytes[];
  reinterpret_cast<double*>(bytes + offset)[threadIdx.x] = value;
}
