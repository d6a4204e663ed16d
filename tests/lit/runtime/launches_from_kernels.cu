// RUN: lockstep run %s --engine interpreter
// RUN: lockstep run %s --engine jit
// RUN: lockstep check %s
// RUN: lockstep-nvcc -dc %s -o %t.o && lockstep-nvcc %t.o -lcudadevrt -o %t && %t
//
// A source that names nothing of the runtime.
// RUN: echo '__global__ void k(int n) { n ? k<<<1, 1>>>(n - 1) : (void)printf("deep\n"); }' > %t.cu
// RUN: lockstep run %t.cu --arg i32=3 | grep deep
__managed__ int leaves, seenByTail, refusal;

struct Range {
  short first;
  double last;
};

template <int kWays>
__global__ void divide(Range range) {
  const int size = (range.last - range.first) / kWays, first = range.first + threadIdx.x * size;
  if (size == 1) {
    atomicAdd(&leaves, first);
  } else {
    divide<kWays><<<1, kWays>>>({short(first), double(first + size)});
  }
}

__global__ void tail() { seenByTail = leaves; }

__global__ void start() {
  // It runs only when all else that this grid started has ended.
  tail<<<1, 1, 0, cudaStreamTailLaunch>>>();
  divide<4><<<1, 4, 0, cudaStreamFireAndForget>>>({0, 64});
  tail<<<1, 2048>>>();
  refusal = cudaGetLastError();
}

int main() {
  start<<<1, 1>>>();
  assert(!cudaDeviceSynchronize());
  assert(seenByTail == 63 * 64 / 2 && refusal == cudaErrorInvalidConfiguration);
}
