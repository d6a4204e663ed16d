#include <cooperative_groups.h>
#include <cuda_fp16.h>
#include "twins.h"
namespace cg = cooperative_groups;
__global__ void hash_insert(u32* t, u32* cnt, u32 m) {
  u32 k = hash(GID % 1500000) | 1;
  for (u32 s = hash(k) & m;; s = (s + 1) & m) {
    u32 o = atomicCAS(t + s, 0, k);
    if (!o || o == k) {
      atomicAdd(cnt + s, 1);
      return;
    }
  }
}

HD u32 words(const char* p) {
  u32 h = 2166136261u, n = 0;
  bool in = 0;
  for (; *p; p++) {
    char c = *p;
    if (c >= 'A' && c <= 'Z') c += 32;
    if (c == ' ')
      in = 0;
    else {
      n += !in;
      in = 1;
      h = (h ^ c) * 16777619;
    }
  }
  return h + n;
}

__global__ void strings(const char* t, const u32* at, u32* o) { o[GID] = words(t + at[GID]); }
HD u32 edit(const char* a, const char* b) {
  u8 row[33];
  for (int j = 0; j <= 32; j++) row[j] = j;
  int n = 16 + (a[0] & 15);
  for (int i = 1; i <= 32; i++) {
    u8 d = row[0];
    row[0] = i;
    for (int j = 1; j <= n; j++) {
      u8 u = row[j];
      int v = d + (a[i - 1] != b[j - 1]);
      if (u + 1 < v) v = u + 1;
      if (row[j - 1] + 1 < v) v = row[j - 1] + 1;
      row[j] = v;
      d = u;
    }
  }
  return row[n];
}

__global__ void edit_distance(const char* t, u32* o) {
  o[GID] = edit(t + GID * 32, t + GID * 32 + 77);
}

HD double trans(double x) {
  return sin(x) * exp(-x * .01) + pow(x + 1, 1.3) + log(x + 2) + erf(x * .01) + atan2(x, 3.);
}

__global__ void f64_maths(double* o) { o[GID] = trans(GID * 1e-4); }
HD double spec(double x) {
  return lgamma(x + 1) + tgamma(x * .1 + 1) + j0(x) + cbrt(x) + fmod(x * 1e3, 7.);
}

__global__ void f64_special(double* o) { o[GID] = spec(GID * 1e-4); }
__global__ void half2_poly(__half2* x) {
  __half2 v = x[GID], a = v, c = __float2half2_rn(.25f);
  for (int i = 0; i < 64; i++) a = __hfma2(a, v, c);
  x[GID] = a;
}

HD u64 modpow(u64 b, u64 m) {
  u64 r = 1;
  for (u64 e = m - 1; e; e >>= 1) {
    if (e & 1) r = r * b % m;
    b = b * b % m;
  }
  return r;
}

__global__ void u64_modpow(u64* o) { o[GID] = modpow(GID + 2, 1000000007ull + 2 * GID); }
HD u32 work(u32 x, int n) {
  for (int i = 0; i < n; i++) x = hash(x + i);
  return x;
}

__global__ void block_size(u32* o, int n) { o[GID] = work(GID, n); }
__global__ void one_thread(u32* o, int n) {
  u32 s = 0;
  for (int i = 0; i < n; i++) o[i & 0xfffff] = s = hash(s + i);
}

__global__ void stride_one_block(u32* o, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) o[i] = work(i, 64);
}

__global__ void persistent(u32* next, u32* o, u32 n) {
  for (u32 i; (i = atomicAdd(next, 1)) < n;) o[i] = work(i, hash(i) & 63);
}

__global__ void grid_sync(float* a, float* b, int n, int steps) {
  auto g = cg::this_grid();
  for (int s = 0; s < steps; s++) {
    for (int i = g.thread_rank() + 1; i < n - 1; i += g.size()) b[i] = (a[i - 1] + a[i + 1]) * .5f;
    g.sync();
    float* t = a;
    a = b;
    b = t;
  }
}

__global__ void tiny(u32* o, u32 i) { o[threadIdx.x] += i; }
__global__ void float_atomics(float* h, const u32* k) { atomicAdd(h + (k[GID] & 1023), 1.f); }
__global__ void cas_max(double* m, const u32* k) {
  double v = k[GID];
  u64 *p = (u64*)m, o = *p, a;
  do {
    a = o;
    o = atomicCAS(p, a, __double_as_longlong(fmax(v, __longlong_as_double(a))));
  } while (o != a);
}

__global__ void block_lock(int* l, u32* s) {
  if (threadIdx.x == 0) {
    while (atomicCAS(l, 0, 1));
    __threadfence();
    *(volatile u32*)s += blockIdx.x;
    __threadfence();
    atomicExch(l, 0);
  }
}

__global__ void thread_lock(int* l, u32* s) {
  u32 b = hash(GID) & 255;
  for (bool done = 0; !done;)
    if (!atomicCAS(l + b, 0, 1)) {
      __threadfence();
      ((volatile u32*)s)[b] += GID;
      __threadfence();
      atomicExch(l + b, 0);
      done = 1;
    }
}

HD u32 sorted(u32 i) {
  u32 a[64];
  for (int j = 0; j < 64; j++) {
    u32 v = hash(i * 64 + j);
    int k = j;
    for (; k && a[k - 1] > v; k--) a[k] = a[k - 1];
    a[k] = v;
  }
  return a[32];
}

__global__ void local_sort(u32* o) { o[GID] = sorted(GID); }
__global__ void heap(u32* o) {
  u32* p = (u32*)malloc(64);
  for (int i = 0; i < 16; i++) p[i] = GID + i;
  o[GID] = p[hash(GID) & 15];
  free(p);
}

int main(int count, char** names) {
  start(count, names);
  const int N = 1 << 22;
  u32 *o = alloc<u32>(N * 2), *r = alloc<u32>(N * 2), *k = alloc<u32>(N * 2);
  auto clear = [&] {
    memset(o, 0, N * 8);
    memset(r, 0, N * 8);
  };
  race(
      "hash_insert", [&] { hash_insert<<<N / 256, 256>>>(o, o + N, N - 1); },
      [&] {
        for (u32 i = 0; i < N; i++) {
          u32 k = hash(i % 1500000) | 1, s = hash(k) & (N - 1);
          while (r[s] && r[s] != k) s = (s + 1) & (N - 1);
          r[s] = k;
          r[N + s]++;
        }
      },
      [&] {
        u64 a = 0;
        for (int i = 0; i < N; i++) a += (u64)o[i] * o[N + i] - (u64)r[i] * r[N + i];
        return !a;
      });
  const int T = 1 << 18;
  char* t = alloc<char>(T * 260);
  u32 p = 0;
  if (want("strings") || want("edit_distance"))
    for (int i = 0; i < T; i++) {
      k[i] = p;
      for (int n = hash(i) % 256; n--; p++) t[p] = "abcdeFGH  xyzQRs"[hash(p) & 15];
      p++;
    }
  race(
      "strings", [&] { strings<<<T / 128, 128>>>(t, k, o); },
      [&] {
        for (int i = 0; i < T; i++) r[i] = words(t + k[i]);
      },
      [&] { return same(o, r, T); });
  race(
      "edit_distance", [&] { edit_distance<<<T / 256, 128>>>(t, o); },
      [&] {
        for (int i = 0; i < T / 2; i++) r[i] = edit(t + i * 32, t + i * 32 + 77);
      },
      [&] { return same(o, r, T / 2); });
  double *od = (double*)o, *rd = (double*)r;
  float *of = (float*)o, *rf = (float*)r;
  race(
      "f64_maths", [&] { f64_maths<<<N / 512, 256>>>(od); },
      [&] {
        for (int i = 0; i < N / 2; i++) rd[i] = trans(i * 1e-4);
      },
      [&] { return close(od, rd, N / 2, 1e-12); });
  race(
      "f64_special", [&] { f64_special<<<N / 2048, 256>>>(od); },
      [&] {
        for (int i = 0; i < N / 8; i++) rd[i] = spec(i * 1e-4);
      },
      [&] { return close(od, rd, N / 8, 1e-9, 1e-3); });
  for (int i = 0; i < N; i++) ((__half*)o)[i] = __float2half(rf[i] = (i & 63) / 128.f);
  race(
      "half2_poly", [&] { half2_poly<<<N / 512, 256>>>((__half2*)o); },
      [&] {
        for (int i = 0; i < N; i++) {
          float v = rf[i], a = v;
          for (int j = 0; j < 64; j++) a = a * v + .25f;
          rf[i] = a;
        }
      },
      [&] {
        for (int i = 0; i < N; i++)
          if (fabs(__half2float(((__half*)o)[i]) - rf[i]) > 1e-2) return false;
        return true;
      });
  race(
      "u64_modpow", [&] { u64_modpow<<<T / 256, 256>>>((u64*)o); },
      [&] {
        for (u32 i = 0; i < T; i++) ((u64*)r)[i] = modpow(i + 2, 1000000007ull + 2 * i);
      },
      [&] { return same(o, r, 2 * T); });
  auto tw = [&] {
    for (int i = 0; i < N / 4; i++) r[i] = work(i, 64);
  };
  auto ok = [&] { return same(o, r, N / 4); };
  race("block_1", [&] { block_size<<<N / 4, 1>>>(o, 64); }, tw, ok);
  clear();
  race("block_1024", [&] { block_size<<<N / 4096, 1024>>>(o, 64); }, tw, ok);
  clear();
  race("one_block", [&] { stride_one_block<<<1, 256>>>(o, N / 4); }, tw, ok);
  clear();
  race(
      "one_thread", [&] { one_thread<<<1, 1>>>(o, 2e7); },
      [&] {
        u32 s = 0;
        for (int i = 0; i < 2e7; i++) r[i & 0xfffff] = s = hash(s + i);
      },
      ok);
  clear();
  k[0] = 0;
  race(
      "persistent", [&] { persistent<<<32, 256>>>(k, o, N / 2); },
      [&] {
        for (int i = 0; i < N / 2; i++) r[i] = work(i, hash(i) & 63);
      },
      ok);
  clear();
  int n = 1 << 16, steps = 1000;
  of[0] = of[n] = rf[0] = rf[n] = 1;
  race(
      "grid_sync",
      [&] {
        float* b = of + n;
        void* a[] = {&of, &b, &n, &steps};
        cudaLaunchCooperativeKernel((void*)grid_sync, 32, 256, a);
      },
      [&] {
        float *a = rf, *b = rf + n;
        for (int s = 0; s < steps; s++) {
          for (int i = 1; i < n - 1; i++) b[i] = (a[i - 1] + a[i + 1]) * .5f;
          std::swap(a, b);
        }
      },
      [&] { return close(of, rf, n, 1e-5); });
  clear();
  race(
      "tiny_launches",
      [&] {
        for (u32 i = 0; i < 100000; i++) tiny<<<1, 64>>>(o, i);
      },
      [&] {
        for (u32 i = 0; i < 100000; i++) {
          for (int j = 0; j < 64; j++) r[j] += i;
          asm volatile("" ::: "memory");
        }
      },
      ok);
  clear();
  for (int i = 0; i < 2 * N; i++) k[i] = hash(i);
  race(
      "float_atomics", [&] { float_atomics<<<N / 128, 256>>>(of, k); },
      [&] {
        for (int i = 0; i < 2 * N; i++) rf[k[i] & 1023] += 1;
      },
      ok);
  clear();
  race(
      "cas_max", [&] { cas_max<<<N / 256, 256>>>(od, k); },
      [&] {
        double m = 0;
        for (int i = 0; i < N; i++) m = fmax(m, k[i]);
        *rd = m;
      },
      ok);
  clear();
  race(
      "block_lock", [&] { block_lock<<<T / 4, 64>>>((int*)o + 999, o); },
      [&] {
        for (int i = 0; i < T / 4; i++) *(volatile u32*)r += i;
      },
      ok);
  clear();
#ifndef __LOCKSTEP_AMD__  // lanes of a wave cannot wait for one another there
  race(
      "thread_lock", [&] { thread_lock<<<N / 1024, 256>>>((int*)o + 999, o); },
      [&] {
        for (int i = 0; i < N / 4; i++) r[hash(i) & 255] += i;
      },
      ok);
  clear();
#endif
  race(
      "local_sort", [&] { local_sort<<<T / 512, 128>>>(o); },
      [&] {
        for (int i = 0; i < T / 4; i++) r[i] = sorted(i);
      },
      ok);
  clear();
  race(
      "heap", [&] { heap<<<N / 1024, 256>>>(o); },
      [&] {
        for (int g = 0; g < N / 4; g++) {
          u32* volatile p = (u32*)malloc(64);
          for (int i = 0; i < 16; i++) p[i] = g + i;
          r[g] = p[hash(g) & 15];
          free(p);
        }
      },
      ok);
  clear();
}
