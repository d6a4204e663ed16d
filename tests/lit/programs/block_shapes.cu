// RUN: lockstep run %s --engine interpreter | grep -x ok
// RUN: lockstep run %s --engine jit-only | grep -x ok

// Blocks of 1, 33, (7,5,3), 1024 and other shapes in a 3-D grid: thread numbering, partial warps,
// and dynamic shared memory carved into two arrays beside a static variable.
#include <cstdio>
#include <vector>

struct Result {
  unsigned mirror, warpLeader, population, block;
};

__global__ void run(Result* out) {
  extern __shared__ unsigned coords[];
  __shared__ unsigned population;
  unsigned n = blockDim.x * blockDim.y * blockDim.z;
  unsigned t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  unsigned b = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  unsigned char* tags = reinterpret_cast<unsigned char*>(coords + n);
  unsigned mine = threadIdx.x | threadIdx.y << 10 | threadIdx.z << 20;
  if (t == 0) population = 0;
  coords[t] = mine;
  tags[t] = blockIdx.x | blockIdx.y << 2 | blockIdx.z << 4 | gridDim.z << 6;
  __syncthreads();
  atomicAdd(&population, 1);
  __syncthreads();
  unsigned lanes = n - t / 32 * 32, mask = lanes >= 32 ? ~0u : (1u << lanes) - 1;
  out[b * n + t] = {coords[n - 1 - t], __shfl_sync(mask, mine, 0), population, tags[(t + 1) % n]};
}

unsigned coordsOf(unsigned t, dim3 s) {
  return t % s.x | t / s.x % s.y << 10 | t / s.x / s.y << 20;
}

int main() {
  const dim3 grid(3, 2, 2);
  const dim3 shapes[] = {dim3(1),        dim3(31),      dim3(33),       dim3(7, 5, 3),
                         dim3(1, 1, 64), dim3(1, 1024), dim3(16, 8, 8), dim3(1024)};
  for (dim3 s : shapes) {
    unsigned n = s.x * s.y * s.z;
    std::vector<Result> got(12 * n);
    Result* out;
    cudaMalloc(&out, got.size() * sizeof(Result));
    run<<<grid, s, n * 5>>>(out);
    cudaMemcpy(got.data(), out, got.size() * sizeof(Result), cudaMemcpyDeviceToHost);
    cudaFree(out);
    for (unsigned i = 0; i < got.size(); ++i) {
      unsigned b = i / n, t = i % n, block = b % 3 | b / 3 % 2 << 2 | b / 6 << 4 | 2 << 6;
      Result r = got[i];
      if (r.mirror != coordsOf(n - 1 - t, s) || r.warpLeader != coordsOf(t / 32 * 32, s) ||
          r.population != n || r.block != block) {
        printf("shape (%u,%u,%u) block %u thread %u: got %#x %#x %u %#x\n", s.x, s.y, s.z, b, t,
               r.mirror, r.warpLeader, r.population, r.block);
        return 1;
      }
    }
  }
  puts("ok");
}
