// RUN: lockstep run %s --engine interpreter | grep -x ok
// RUN: lockstep run %s --engine jit-only | grep -x ok
// RUN: lockstep run %s --target gfx1100 | grep -x ok

// Ways of getting data into a kernel: narrow scalars, a padded struct by value (indexed at run time
// and modified), functors, lambdas, templates, and __constant__ and __device__ symbols.
#include <cstdio>

constexpr int N = 64;

struct Params {
  signed char bias;
  double scale;
  short table[5];
  alignas(16) int quad[4];
  bool negate;
};
struct Affine {
  int a, b;
  __host__ __device__ int operator()(int x) const { return a * x + b; }
};

__constant__ int weights[8] = {1, 2, 3, 4, 5, 6, 7, 8};
__device__ int primes[4] = {2, 3, 5, 7};
__device__ int* secondPrime = &primes[1];
__device__ int launches;
__device__ long long results[N];

__host__ __device__ long long unpack(Params& p, signed char c, unsigned short u, float f, int t) {
  p.table[t % 5] += t;  // Each thread has a copy of its own.
  long long v = p.bias + p.table[t * 2 % 5] * p.scale + p.quad[t % 4] + c * u + f * 4;
  return p.negate ? -v : v;
}

__global__ void byValue(signed char c, Params p, unsigned short u, float f) {
  results[threadIdx.x] = unpack(p, c, u, f, threadIdx.x);
}

template <int Times, class F>
__global__ void iterate(F f) {
  int x = threadIdx.x;
  auto step = [&](auto g) { x = g(x); };
  for (int i = 0; i < Times; ++i) step(f);
  step([](int v) { return v + Times; });
  results[threadIdx.x] = x;
}

template <class... Ts>
__global__ void symbols(Ts... extra) {
  int t = threadIdx.x;
  results[t] = weights[t % 8] * primes[t % 4] + *secondPrime + (extra + ...);
  if (t == 0) ++launches;
}

template <class F>
bool check(const char* name, F want) {
  long long got[N];
  cudaMemcpyFromSymbol(got, results, sizeof got);
  for (int t = 0; t < N; ++t)
    if (got[t] != want(t))
      return printf("%s[%d]: got %lld, want %lld\n", name, t, got[t], 1ll * want(t)), false;
  return true;
}

int main() {
  Params p = {-7, 1.5, {10, -20, 30, -40, 50}, {1000, 2000, 3000, 4000}, true};
  byValue<<<1, N>>>(-3, p, 65535, 0.25f);
  auto unpacked = [&](int t) {
    Params copy = p;
    return unpack(copy, -3, 65535, 0.25f, t);
  };
  if (!check("struct", unpacked)) return 1;

  iterate<3><<<1, N>>>(Affine{2, 1});
  if (!check("functor", [](int t) { return 8 * t + 7 + 3; })) return 1;
#if defined(__CUDACC_EXTENDED_LAMBDA__) || !defined(__NVCC__)  // nvcc needs --extended-lambda.
  iterate<2><<<1, N>>>([p] __device__(int x) { return x + p.quad[x % 4]; });
  if (!check("lambda", [](int t) { return t + 2000 * (t % 4 + 1) + 2; })) return 1;
#endif

  int w[8] = {1, 2, 3, 4, 5, 6, 7, 8}, q[4] = {2, 3, 5, 7}, count = 0, *address;
  symbols<<<1, N>>>(1ll << 40, short(-2));
  if (!check("initial", [&](int t) { return w[t % 8] * q[t % 4] + 1 + (1ll << 40); })) return 1;
  w[6] = -60, w[7] = -70, q[1] = 11;
  cudaMemcpyToSymbol(weights, w + 6, 2 * sizeof(int), 6 * sizeof(int));
  cudaGetSymbolAddress((void**)&address, primes);
  cudaMemcpy(address + 1, q + 1, sizeof(int), cudaMemcpyHostToDevice);
  symbols<<<1, N>>>(100);
  if (!check("updated", [&](int t) { return w[t % 8] * q[t % 4] + 111; })) return 1;
  cudaMemcpyFromSymbol(&count, launches, sizeof count);
  if (count != 2) return printf("launches: got %d, want 2\n", count), 1;
  puts("ok");
}
