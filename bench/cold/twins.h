// Each program times its kernels and a plain C++ twin in process CPU time, and prints
//   NAME gpu TIME ms twin TIME ms ratio RATIO ok|WRONG
// for each kernel, or for those that its arguments name.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <vector>
#define HD __host__ __device__ inline
typedef unsigned u32;
typedef unsigned long long u64;
typedef unsigned char u8;
static double cpu() {
  timespec t;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &t);
  return t.tv_sec * 1e3 + t.tv_nsec / 1e6;
}

HD u32 hash(u32 x) {
  x *= 0x9e3779b1u;
  x ^= x >> 15;
  x *= 0x85ebca6bu;
  return x ^ x >> 13;
}

template <class T>
T* alloc(size_t n) {
  T* p;
  cudaMallocManaged(&p, n * sizeof(T));
  memset((void*)p, 0, n * sizeof(T));
  return p;
}

static int wordCount;
static char** wantedNames;
static bool want(const char* n) {
  if (wordCount < 2) return true;
  for (int i = 1; i < wordCount; i++)
    if (!strcmp(wantedNames[i], n)) return true;
  return false;
}

template <class G, class H, class C>
void race(const char* name, G g, H h, C ok) {
  if (!want(name)) return;
  double a = cpu();
  h();
  double b = cpu();
  g();
  cudaError_t e = cudaDeviceSynchronize();
  if (!e) e = cudaGetLastError();
  double c = cpu();
  printf("%-16s gpu %8.0f ms  twin %7.1f ms  ratio %7.2f  %s\n", name, c - b, b - a,
         (c - b) / (b - a),
         e      ? cudaGetErrorName(e)
         : ok() ? "ok"
                : "WRONG");
  fflush(stdout);
}

#define GID (blockIdx.x * blockDim.x + threadIdx.x)
inline void start(int count, char** names) {
  wordCount = count;
  wantedNames = names;
  cudaFree(0);
}

template <class T>
bool same(const T* a, const T* b, size_t n) {
  return !memcmp(a, b, n * sizeof(T));
}

template <class T>
bool close(const T* a, const T* b, size_t n, double e, double share = 0) {
  size_t bad = 0;
  for (size_t i = 0; i < n; i++)
    bad += !(fabs((double)a[i] - (double)b[i]) <= e * (1 + fabs((double)b[i])));
  return bad <= share * n;
}
