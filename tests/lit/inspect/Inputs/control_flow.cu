// Kernels with each kind of control flow, and with long arithmetic.
__device__ __noinline__ int collatz(int n) {
  return n == 1 ? 0 : 1 + collatz(n % 2 ? 3 * n + 1 : n / 2);
}
__device__ int twice(int x) { return 2 * x; }
__device__ int (*table[])(int) = {collatz, twice};

__global__ void calls(int* data) { data[threadIdx.x] = table[threadIdx.x % 2](collatz(data[0])); }

__global__ void nested(int* data, int n) {
  const int t = threadIdx.x;
  for (int i = 0; i < n; ++i) {
    if (data[i] == t) continue;
    for (int j = t; j < data[t]; j += 3) {
      if (data[j] < 0) return;
      if (data[j] == 7) break;
      atomicAdd(data + j, i);
    }
    switch (data[t] & 3) {
      case 0:
        data[t] += data[n];
        break;
      case 1:
        data[n] = t;
        [[fallthrough]];
      default:
        data[t + 1] = 0;
    }
  }
}

__global__ void arithmetic(double* wide, float* narrow) {
  __shared__ float exchange[64];
  const int t = threadIdx.x;
  wide[t] = wide[t] / wide[t + 1] + wide[t + 2] / wide[t + 3] + sqrt(wide[t + 4]);
  exchange[t] = expf(narrow[t]) / narrow[t + 1];
  __syncthreads();
  narrow[t] = exchange[63 - t] + __shfl_xor_sync(~0u, exchange[t], 1);
}
