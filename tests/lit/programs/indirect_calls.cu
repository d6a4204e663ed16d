// RUN: lockstep run %s --engine interpreter | grep -x ok
// RUN: lockstep run %s --engine jit-only | grep -x ok
// RUN: lockstep run %s --target gfx1100 | grep -x ok

// Call targets that differ by lane: a __device__ table of function pointers, and virtual calls
// (one through a second base class) on objects built by an earlier kernel.
#include <cstdio>
#include <new>

constexpr int N = 128, SLOT = 32;

__host__ __device__ unsigned twice(unsigned x) { return 2 * x + 1; }
__host__ __device__ unsigned mix(unsigned x) { return x ^ x >> 3 ^ 0x55; }
__host__ __device__ unsigned digits(unsigned x) {
  unsigned sum = 0;
  for (unsigned rest = x; rest; rest /= 10) sum += rest % 10;
  return x + sum;
}
using Step = unsigned (*)(unsigned);
__device__ Step deviceSteps[3] = {twice, mix, digits};

struct Pair {
  unsigned area;
  double weight;
};
struct Shape {
  __host__ __device__ virtual Pair measure(unsigned scale) const = 0;
};
struct Tagged {
  unsigned tag = 40;
  __host__ __device__ virtual unsigned id() const { return tag; }
};
struct Square : Shape {
  unsigned side;
  __host__ __device__ explicit Square(unsigned s) : side(s) {}
  __host__ __device__ Pair measure(unsigned k) const override { return {side * side * k, 0.5}; }
};
struct Cube : Square {
  __host__ __device__ explicit Cube(unsigned s) : Square(s) {}
  __host__ __device__ Pair measure(unsigned k) const override {
    return {6 * Square::measure(k).area, 0.25 * side};
  }
};
struct Label : Tagged, Shape {
  __host__ __device__ Pair measure(unsigned k) const override { return {id() + k, -1.0 * k}; }
};
static_assert(sizeof(Cube) <= SLOT && sizeof(Label) <= SLOT, "objects must fit their slots");

__host__ __device__ Shape* make(void* slot, unsigned i) {
  if (i % 5 < 2) return new (slot) Square(i);
  if (i % 5 < 4) return new (slot) Cube(i);
  return new (slot) Label;
}

__host__ __device__ double use(const Step* steps, const Shape* shape, unsigned i) {
  unsigned x = i;
  for (unsigned n = 0; n < i % 6; ++n) x = steps[(x + n) % 3](x);
  if (i % 7 == 0) return x;
  Pair p = shape->measure(x % 100);
  return x + p.area + p.weight;
}

__global__ void build(char* arena, Shape** shapes) {
  shapes[threadIdx.x] = make(arena + threadIdx.x * SLOT, threadIdx.x);
}
__global__ void call(Shape** shapes, double* out) {
  out[threadIdx.x] = use(deviceSteps, shapes[N - 1 - threadIdx.x], threadIdx.x);
}

int main() {
  char* arena;
  Shape** shapes;
  double *out, got[N];
  cudaMalloc(&arena, N * SLOT);
  cudaMalloc(&shapes, N * sizeof(Shape*));
  cudaMalloc(&out, sizeof got);
  build<<<1, N>>>(arena, shapes);
  call<<<1, N>>>(shapes, out);
  cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
  const Step steps[3] = {twice, mix, digits};
  for (int i = 0; i < N; ++i) {
    alignas(8) char slot[SLOT];
    double want = use(steps, make(slot, N - 1 - i), i);
    if (got[i] != want) return printf("thread %d: got %f, want %f\n", i, got[i], want), 1;
  }
  puts("ok");
}
