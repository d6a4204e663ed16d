// The physical limit: the same results from hand-written AVX-512 and OpenMP, free to ignore the
// kernels' block structure.
#include <immintrin.h>

#include <algorithm>
#include <cstdlib>

#include "cuda_types.h"

#ifndef __AVX512F__
#error "the hand-vectorised kernels need AVX-512"
#endif

using Floats = __m512;
static Floats all(float v) { return _mm512_set1_ps(v); }
static Floats load(const float* p) { return _mm512_loadu_ps(p); }

static void saxpy(int n, float a, const float* x, float* y) {
#pragma omp parallel for simd
  for (int i = 0; i < n; i++) y[i] = a * x[i] + y[i];
}

// Keeps a 16-row tile of c, 16 columns wide, in registers.
static void sgemm_tiled(int n, const float* a, const float* b, float* c) {
#pragma omp parallel for schedule(dynamic)
  for (int row = 0; row < n; row += 16)
    for (int col = 0; col < n; col += 16) {
      Floats sum[16] = {};
      for (int k = 0; k < n; k++) {
        Floats v = load(b + k * n + col);
        for (int r = 0; r < 16; r++) sum[r] += a[(row + r) * n + k] * v;
      }
      for (int r = 0; r < 16; r++) _mm512_storeu_ps(c + (row + r) * n + col, sum[r]);
    }
}
static constexpr auto sgemm_naive = sgemm_tiled;

// One Newton step brings the 14-bit estimate to about the accuracy of rsqrtf.
static void nbody(int n, const float4* body, float* accel) {
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < n; i += 32) {
    Floats x[2], y[2], z[2], ax[2] = {}, ay[2] = {}, az[2] = {};
    for (int lane = 0; lane < 32; lane++) {
      x[lane / 16][lane % 16] = body[i + lane].x;
      y[lane / 16][lane % 16] = body[i + lane].y;
      z[lane / 16][lane % 16] = body[i + lane].z;
    }
    for (int j = 0; j < n; j++)
      for (int u = 0; u < 2; u++) {
        Floats dx = body[j].x - x[u], dy = body[j].y - y[u], dz = body[j].z - z[u];
        Floats square = 0.01f + dx * dx + dy * dy + dz * dz, r = _mm512_rsqrt14_ps(square);
        r *= 1.5f - 0.5f * square * (r * r);
        Floats s = body[j].w * r * (r * r);
        ax[u] += dx * s, ay[u] += dy * s, az[u] += dz * s;
      }
    for (int u = 0; u < 2; u++) {
      _mm512_storeu_ps(accel + i + 16 * u, ax[u]);
      _mm512_storeu_ps(accel + n + i + 16 * u, ay[u]);
      _mm512_storeu_ps(accel + 2 * n + i + 16 * u, az[u]);
    }
  }
}

// Four rows at a time hide the latency of the recurrence.
static void mandelbrot(int n, float step, int limit, int* counts) {
  const Floats lanes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
#pragma omp parallel for schedule(dynamic)
  for (int py = 0; py < n; py += 4)
    for (int px = 0; px < n; px += 16) {
      Floats cx = (lanes + float(px)) * step - 2.0f, cy[4], x[4] = {}, y[4] = {};
      __m512i count[4] = {};
      __mmask16 live[4];
      for (int u = 0; u < 4; u++) cy[u] = all((py + u) * step - 1.25f), live[u] = 0xffff;
      for (int i = 0; i < limit && (live[0] | live[1] | live[2] | live[3]); i++)
        for (int u = 0; u < 4; u++) {
          Floats yy = y[u] * y[u], next = x[u] * x[u] - yy + cx;
          live[u] = _mm512_mask_cmp_ps_mask(live[u], x[u] * x[u] + yy, all(4), _CMP_LE_OQ);
          count[u] = _mm512_mask_add_epi32(count[u], live[u], count[u], _mm512_set1_epi32(1));
          y[u] = (x[u] + x[u]) * y[u] + cy[u];
          x[u] = next;
        }
      for (int u = 0; u < 4; u++) _mm512_storeu_si512(counts + (py + u) * n + px, count[u]);
    }
}

// The other kernels have no hand-written version; main() does not offer them.
static constexpr auto absent = [](auto...) { std::abort(); };
static constexpr auto stencil = absent, transpose = absent, reduce = absent, blackscholes = absent,
                      histogram = absent, spmv = absent, bitonic = absent, attention = absent,
                      merge = absent, bfs = absent, lennard_jones = absent, scan = absent,
                      hgemm = absent, empty = absent;

template <class T>
class Buffer {
 public:
  explicit Buffer(size_t count) : data_(static_cast<T*>(_mm_malloc(count * sizeof(T), 64))) {}
  Buffer(const Buffer&) = delete;
  ~Buffer() { _mm_free(data_); }
  void write(size_t at, size_t count, const T* source) { std::copy_n(source, count, data_ + at); }
  void read(size_t at, size_t count, T* target) { std::copy_n(data_ + at, count, target); }
  T* arg() { return data_; }

 private:
  T* data_;
};

static void finish() {}

#define LAUNCH(kernel, grid, block, ...) ((void)(grid), (void)(block), kernel(__VA_ARGS__))

#include "workloads.h"

int main(int argc, char** argv) {
  return bench::run(argc, argv,
                    {WORKLOAD(saxpy), WORKLOAD(sgemm_tiled), WORKLOAD(sgemm_naive), WORKLOAD(nbody),
                     WORKLOAD(mandelbrot)});
}
