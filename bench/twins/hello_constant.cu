// The twin of examples/hello_constant.rs. Unlike examples/hello_constant.cu, it builds for AMD too.
#include <cstdio>

__global__ void helloConstant(int* out) {
  int answer = 42;
#ifdef __LOCKSTEP_NVIDIA__
  asm volatile("mov.u32 %0, 42;" : "=r"(answer));
#endif
  printf("device: %d\n", answer);
  *out = answer;
}

int main() {
  int* out = nullptr;
  int answer = 0;
  cudaMalloc(&out, sizeof answer);
  helloConstant<<<1, 1>>>(out);
  cudaMemcpy(&answer, out, sizeof answer, cudaMemcpyDeviceToHost);
  cudaFree(out);
  printf("host: %d\n", answer);
  return answer != 42;
}
