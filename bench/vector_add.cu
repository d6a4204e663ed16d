// The small program whose start-up is timed. An edit changes kBias.
#include <cstdio>
#include <vector>

constexpr float kBias = 0;

__global__ void add(const float* a, const float* b, float* sum, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) sum[i] = a[i] + b[i] + kBias;
}

int main() {
  const int n = 1 << 16;
  std::vector<float> host(n, 1.5f);
  float* device;
  cudaMalloc(&device, 2 * n * sizeof(float));
  cudaMemcpy(device, host.data(), n * sizeof(float), cudaMemcpyHostToDevice);
  add<<<n / 256, 256>>>(device, device, device + n, n);
  cudaMemcpy(host.data(), device + n, n * sizeof(float), cudaMemcpyDeviceToHost);
  std::printf("%g\n", host.back());
  return host.back() != 3 + kBias;
}
