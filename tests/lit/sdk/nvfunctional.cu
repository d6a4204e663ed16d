// RUN: lockstep check %s
#include <nvfunctional>

__host__ __device__ int twice(int x) { return 2 * x; }

__host__ __device__ void use(int offset) {
  nvstd::function<int(int)> first, second = twice;
  assert(first == nullptr && second(4) == 8);
  first = [offset](int x) mutable { return x + offset++; };
  second = first;
  assert(first(1) == offset + 1 && first(1) == offset + 2 && second(1) == offset + 1);
  second = nullptr;
  assert(!second);
}

__global__ void kernel() { use(threadIdx.x); }

int main() {
  use(3);
  kernel<<<1, 4>>>();
  return cudaDeviceSynchronize();
}
