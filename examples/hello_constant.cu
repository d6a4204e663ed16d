// The kernel gets 42 from inline PTX, prints it, and stores it for the host.
//
//   lockstep run examples/hello_constant.cu
#include <cstdio>

extern "C" __global__ void hello_constant(int* out) {
  int answer;
  asm volatile("mov.u32 %0, 42;" : "=r"(answer));
  printf("device: %d\n", answer);
  *out = answer;
}

int main() {
  int* out = nullptr;
  int answer = 0;
  cudaMalloc(&out, sizeof answer);
  hello_constant<<<1, 1>>>(out);
  cudaMemcpy(&answer, out, sizeof answer, cudaMemcpyDeviceToHost);
  cudaFree(out);
  if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess) {
    fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return 1;
  }
  printf("host: %d\n", answer);
}
