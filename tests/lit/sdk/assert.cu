// A failed assertion names its place and thread on standard error, and gives the API's error.
//
// RUN: %everywhere %s 2> %t.err | FileCheck %s --check-prefix=OUT
// RUN: FileCheck %s --check-prefix=ERR < %t.err
// OUT-COUNT-3: before 2.50 text -7{{[[:space:]]}}cudaErrorAssert

__global__ void run() {
  unsigned t = threadIdx.x;
  if (t == 0) printf("before %.2f %s %lld\n", 2.5f, "text", -7ll);
  __syncthreads();
  // ERR-COUNT-3: assert.cu:[[@LINE+1]]: void run(): {{.*}} [5,0,0] Assertion `t != 5` failed.
  assert(t != 5);
}

int main() {
  run<<<1, 8>>>();
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
