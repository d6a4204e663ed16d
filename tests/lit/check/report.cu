// RUN: %status 1 lockstep check %s --html %t.html 2> %t.err | FileCheck %s --check-prefix=OUT
// RUN: FileCheck %s --implicit-check-not='[leak]' --implicit-check-not='not built' < %t.err
// RUN: FileCheck %s --check-prefix=HTML < %t.html
// RUN: %status 1 lockstep check %s --leaks 2>&1 | FileCheck %s --check-prefix=LEAKS
// RUN: lockstep build %s -o %t
// RUN: %status 1 lockstep check -- %t 2>&1 | FileCheck %s --check-prefix=FOREIGN

#include <cstdio>

// CHECK: report.cu:[[@LINE+8]]:{{[0-9]+}}: error: 4-byte write just past the end of the 40-byte allocation at 0x{{.*}} [out-of-bounds]
// CHECK-NEXT: | {{ *}}if (blockIdx.x < 2) data
// CHECK-NEXT: ^
// CHECK-NEXT: = in kernel fill(int*); block (1,0,0), thread (2,0,0); 18 times in all
// HTML: if (blockIdx.x &lt; 2) data
// FOREIGN: lockstep: error: 4-byte write just past the end
// FOREIGN-NEXT: | st.global
__global__ void fill(int* data) {
  if (blockIdx.x < 2) data[blockIdx.x * blockDim.x + threadIdx.x] = 1;
}

// It frees its memory only after main has returned.
struct Owner {
  int* memory = nullptr;
  ~Owner() { cudaFree(memory); }
} owner;

int main() {
  int* data;
  // CHECK-NEXT: report.cu:[[@LINE+2]]:{{[0-9]+}}: note: allocated here
  // LEAKS: report.cu:[[@LINE+1]]:{{[0-9]+}}: error: the 40-byte allocation at {{.*}} is never freed [leak]
  cudaMalloc(&data, 40);
  cudaMalloc(&owner.memory, 8);
  for (int launch = 0; launch < 3; ++launch) fill<<<2, 8>>>(data);
  // OUT: no error
  puts(cudaGetErrorString(cudaDeviceSynchronize()));
}

// CHECK: lockstep: check found 1 problem{{$}}
// LEAKS: lockstep: check found 2 problems
// FOREIGN: note: some PTX was not built by check
