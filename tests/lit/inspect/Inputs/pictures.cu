// One wave, with accesses whose pictures can be worked out by hand.
__global__ void accesses(float* data) {
  __shared__ volatile float words[128];
  __shared__ volatile double pairs[128];
  const int t = threadIdx.x;
  words[2 * t] = data[4 * t];
  pairs[t] = t;
  if (t < 5) data[t] = words[0];
}

__global__ void floats(float* data) { data[0] = __fdividef(data[1], data[2]); }

int main() {
  float* data;
  cudaMalloc(&data, 1024);
  cudaMemset(data, 0, 1024);
  accesses<<<1, 32>>>(data);
  floats<<<1, 1>>>(data);
  return cudaDeviceSynchronize();
}
