// Cache hints, address spaces, asynchronous copies and the heap.
//
// RUN: %everywhere %s
#include <cuda_pipeline.h>

#include "Inputs/expect.h"

constexpr int kThreads = 64;

struct Row {
  float4 wide;
  double twice;
  float3 odd;
  short2 pair;
  signed char byte;
};
__device__ Row rows[kThreads];

__global__ void store() {
  int t = threadIdx.x;
  __stcs(&rows[t].wide, make_float4(t, 1, 2, 3));
  __stcg(&rows[t].twice, t);
  __stwb(&rows[t].pair, make_short2(t, -t));
  __stwt(&rows[t].byte, -t);
}

__global__ void load() {
  __shared__ float4 staged[kThreads];
  int t = threadIdx.x, local = t;
  EXPECT(__ldg(&rows[t].wide).x == t && __ldcs(&rows[t].wide).w == 3 && __ldg(&rows[t].byte) == -t);
  EXPECT(__ldca(&rows[t].twice) == t && __ldcg(&rows[t].pair).y == -t);
  EXPECT(__ldcv(&rows[t].byte) == -t && __ldlu(&rows[t].pair.x) == t);

  EXPECT(__isGlobal(hide(&rows[t])) && !__isShared(hide(&rows[t])) && __isLocal(hide(&local)));
  EXPECT(__isShared(hide(staged + t)) && !__isGlobal(hide(staged + t)));
  EXPECT(__cvta_shared_to_generic(hide(__cvta_generic_to_shared(staged + t))) == staged + t);

  __pipeline_memcpy_async(staged + t, &rows[t].wide, 16, 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  EXPECT(staged[t].x == t && staged[t].z == 2 && staged[t].w == 0);
}

struct Shape {
  __device__ virtual ~Shape() {}
  __device__ virtual int sides() const = 0;
};
struct Polygon : Shape {
  __device__ explicit Polygon(int count) : count(count) {}
  __device__ int sides() const override { return count; }
  int count;
};
struct alignas(256) Aligned {
  int value;
};

__global__ void allocate() {
  int t = threadIdx.x, size = 1 + t * 37 % 200;
  char* bytes = hide(static_cast<char*>(malloc(size)));
  Shape* shape = hide(new Polygon(t));
  Aligned* aligned = hide(new Aligned{t});
  memset(bytes, t, size);
  __syncthreads();
  EXPECT(size_t(bytes) % 16 == 0 && bytes[0] == t && bytes[size - 1] == t);
  EXPECT(shape->sides() == t && size_t(aligned) % 256 == 0 && aligned->value == t);
  delete shape;
  free(bytes);
  delete aligned;
}

// The default heap has 8 MiB, so this only works if freed blocks are merged.
__global__ void reuse() {
  void *first = hide(malloc(3 << 20)), *second = hide(malloc(3 << 20)), *last = hide(malloc(16));
  EXPECT(first && second && last && !hide(malloc(3 << 20)));
  free(second);
  free(first);
  EXPECT(hide(malloc(5 << 20)) != nullptr);
}

int main() {
  store<<<1, kThreads>>>();
  load<<<1, kThreads>>>();
  allocate<<<2, kThreads>>>();
  reuse<<<1, 1>>>();
  return verdict();
}
