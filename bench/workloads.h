// Inputs, timing, reference checks and the command line, shared by every host program.
// A host program defines these before including this file:
//   dim3, float4
//   Buffer<T>(count), with write(at, count, source), read(at, count, target) and arg()
//   LAUNCH(kernel, grid, block, arguments...)   starts a kernel
//   finish()                                    waits for it
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace bench {

// ---- Inputs are pure functions of the index, so the host keeps no copy of them.

inline unsigned mix(unsigned h) {
  h = (h ^ (h >> 16)) * 0x9e3779b1u;
  h = (h ^ (h >> 13)) * 0x85ebca77u;
  return h ^ (h >> 16);
}
inline unsigned bits(int stream, int i) { return mix(i + stream * 0x3c6ef372u); }
inline float unit(int stream, int i) { return int(bits(stream, i) >> 8) * (1.0f / (1 << 24)); }

constexpr int kChunk = 1 << 16;

template <class T>
struct Array : Buffer<T> {
  int size;

  template <class F>
  Array(int count, F element) : Buffer<T>(count), size(count) {
    std::vector<T> chunk(kChunk);
    for (int at = 0; at < size; at += kChunk) {
      int n = std::min(kChunk, size - at);
      for (int j = 0; j < n; j++) chunk[j] = element(at + j);
      this->write(at, n, chunk.data());
    }
  }

  // The number of elements for which good(index, value) is false, visited in order.
  template <class F>
  int errors(F good) {
    std::vector<T> chunk(kChunk);
    int bad = 0;
    for (int at = 0; at < size; at += kChunk) {
      int n = std::min(kChunk, size - at);
      this->read(at, n, chunk.data());
      for (int j = 0; j < n; j++) bad += !good(at + j, chunk[j]);
    }
    return bad;
  }
};

inline auto uniform(int stream) {
  return [=](int i) { return unit(stream, i); };
}
inline float unwritten(int) { return NAN; }
inline bool near(double got, double want, double tolerance = 1e-5) {
  return std::fabs(got - want) <= tolerance * (1 + std::fabs(want));
}
// Costly references cover about 2000 scattered elements; the rest must have been written.
inline bool sampled(int i, int size) { return bits(9, i) <= 0xffffffffu / (size / 2000 + 1); }

// `full` times `factor`, rounded to a positive multiple of `step`.
inline int scaled(int full, double factor, int step = 1) {
  return std::max(1, int(full * factor / step + 0.5)) * step;
}
inline dim3 blocks_for(int threads) { return dim3((threads + 255) / 256); }

// ---- Timing

struct Result {
  double first = 0, best = INFINITY;
  int launches = 0;
  bool ok = false;
};

template <class F>
double seconds(F work) {
  auto begin = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count();
}

inline bool only_once = false;

// One warm-up, then at least 3 launches, and up to 20 while they fit in a quarter second.
template <class F>
Result measure(F launch) {
  auto once = [&] { return seconds([&] { launch(), finish(); }); };
  Result r;
  finish();
  r.first = once();
  if (only_once) return {r.first, r.first, 1};
  double spent = 0;
  for (r.launches = 1; r.launches <= 3 || (r.launches <= 20 && spent < 0.25); r.launches++) {
    double t = once();
    r.best = std::min(r.best, t);
    spent += t;
  }
  return r;
}

// ---- Workloads. The work done is proportional to `scale`, down to one block.

inline Result run_saxpy(double scale) {
  int n = scaled(60'000'000, scale);
  Array<float> x(n, uniform(1)), y(n, uniform(2));
  Result r = measure([&] { LAUNCH(saxpy, blocks_for(n), dim3(256), n, 0.5f, x.arg(), y.arg()); });
  float a = 0.5f * r.launches;
  r.ok = !y.errors([&](int i, float v) { return near(v, a * unit(1, i) + unit(2, i)); });
  return r;
}

inline Result run_stencil(double scale) {
  int n = scaled(6400, std::sqrt(scale), 32);
  auto f = uniform(1);
  Array<float> in(n * n, f), out(n * n, unwritten);
  Result r =
      measure([&] { LAUNCH(stencil, dim3(n / 32, n / 8), dim3(32, 8), n, in.arg(), out.arg()); });
  r.ok = !out.errors([&](int i, float v) {
    int x = i % n, y = i / n;
    if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return v == f(i);
    return near(v, 0.5f * f(i) + 0.125f * (f(i - 1) + f(i + 1) + f(i - n) + f(i + n)));
  });
  return r;
}

inline Result run_transpose(double scale) {
  int n = scaled(4800, std::sqrt(scale), 32);
  Array<float> in(n * n, uniform(1)), out(n * n, unwritten);
  Result r = measure(
      [&] { LAUNCH(transpose, dim3(n / 32, n / 32), dim3(32, 8), n, in.arg(), out.arg()); });
  r.ok = !out.errors([&](int i, float v) { return v == unit(1, i % n * n + i / n); });
  return r;
}

inline Result run_reduce(double scale) {
  int blocks = scaled(80'000, scale);
  Array<float> in(blocks * 512, uniform(1)), sums(blocks, unwritten);
  Result r = measure([&] { LAUNCH(reduce, dim3(blocks), dim3(256), in.arg(), sums.arg()); });
  r.ok = !sums.errors([&](int block, float v) {
    double want = 0;
    for (int j = 0; j < 512; j++) want += unit(1, block * 512 + j);
    return near(v, want);
  });
  return r;
}

inline Result run_sgemm(double scale, bool tiled) {
  int n = scaled(800, std::cbrt(scale), 16);
  Array<float> a(n * n, uniform(1)), b(n * n, uniform(2)), c(n * n, unwritten);
  dim3 grid(n / 16, n / 16), block(16, 16);
  Result r = measure([&] {
    if (tiled)
      LAUNCH(sgemm_tiled, grid, block, n, a.arg(), b.arg(), c.arg());
    else
      LAUNCH(sgemm_naive, grid, block, n, a.arg(), b.arg(), c.arg());
  });
  r.ok = !c.errors([&](int i, float v) {
    if (!sampled(i, c.size)) return bool(std::isfinite(v));
    double want = 0;
    for (int k = 0; k < n; k++) want += unit(1, i / n * n + k) * unit(2, k * n + i % n);
    return near(v, want);
  });
  return r;
}
inline Result run_sgemm_tiled(double scale) { return run_sgemm(scale, true); }
inline Result run_sgemm_naive(double scale) { return run_sgemm(scale, false); }

inline Result run_nbody(double scale) {
  int n = scaled(12'288, std::sqrt(scale), 256);
  std::vector<float4> host(n);
  for (int i = 0; i < n; i++) host[i] = {unit(1, i), unit(2, i), unit(3, i), unit(4, i) / n};
  Array<float4> body(n, [&](int i) { return host[i]; });
  Array<float> accel(3 * n, unwritten);
  Result r = measure([&] { LAUNCH(nbody, blocks_for(n), dim3(256), n, body.arg(), accel.arg()); });
  r.ok = !accel.errors([&](int i, float v) {
    if (!sampled(i, accel.size)) return bool(std::isfinite(v));
    float4 p = host[i % n];
    double want = 0;
    for (float4 q : host) {
      double d[3] = {q.x - p.x, q.y - p.y, q.z - p.z};
      double square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 0.01;
      want += d[i / n] * q.w / (square * std::sqrt(square));
    }
    return near(v, want);
  });
  return r;
}

inline Result run_mandelbrot(double scale) {
  int n = scaled(1600, std::sqrt(scale), 16), limit = 256, differing = 0;
  float step = 2.5f / n;
  Array<int> counts(n * n, [](int) { return -1; });
  Result r = measure([&] {
    LAUNCH(mandelbrot, dim3(n / 16, n / 16), dim3(16, 16), n, step, limit, counts.arg());
  });
  int invalid = counts.errors([&](int i, int v) {
    if (sampled(i, counts.size)) {
      float cx = i % n * step - 2.0f, cy = i / n * step - 1.25f, x = 0, y = 0;
      int want = 0;
      for (; want < limit && x * x + y * y <= 4.0f; want++) {
        float next = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next;
      }
      differing += v != want;
    }
    return v >= 1 && v <= limit;
  });
  // Fusing multiplies and adds changes the count at a few chaotic points: allow 1%.
  r.ok = !invalid && differing <= std::min(counts.size, 2000) / 100;
  return r;
}

inline Result run_blackscholes(double scale) {
  int n = scaled(10'000'000, scale);
  float rate = 0.02f, vol = 0.3f;
  auto s = [](int i) { return 5 + 25 * unit(1, i); };
  auto k = [](int i) { return 5 + 45 * unit(2, i); };
  auto t = [](int i) { return 0.25f + 9 * unit(3, i); };
  Array<float> spot(n, s), strike(n, k), years(n, t), call(n, unwritten), put(n, unwritten);
  Result r = measure([&] {
    LAUNCH(blackscholes, blocks_for(n), dim3(256), n, rate, vol, spot.arg(), strike.arg(),
           years.arg(), call.arg(), put.arg());
  });
  auto priced = [&](double sign) {  // +1 for a call, -1 for a put
    return [&, sign](int i, float v) {
      if (!sampled(i, n)) return bool(std::isfinite(v));
      auto cdf = [&](double d) { return 0.5 * std::erfc(-sign * d / std::sqrt(2.0)); };
      double spread = vol * std::sqrt(t(i)), present = k(i) * std::exp(-rate * t(i));
      double d1 = std::log(s(i) / present) / spread + spread / 2;
      return near(v, sign * (s(i) * cdf(d1) - present * cdf(d1 - spread)), 1e-4);
    };
  };
  r.ok = !call.errors(priced(1)) && !put.errors(priced(-1));
  return r;
}

inline Result run_histogram(double scale) {
  int blocks = scaled(8000, scale);
  std::vector<unsigned> want(256);
  Array<unsigned char> data(blocks * 4096, [&](int i) {
    unsigned h = bits(1, i), byte = ((h & 255) + (h >> 24)) / 2;  // peaked in the middle
    want[byte]++;
    return static_cast<unsigned char>(byte);
  });
  Array<unsigned> bins(256, [](int) { return 0u; });
  Result r = measure([&] { LAUNCH(histogram, dim3(blocks), dim3(256), data.arg(), bins.arg()); });
  r.ok = !bins.errors([&](int i, unsigned v) { return v == want[i] * r.launches; });
  return r;
}

inline Result run_spmv(double scale) {
  int n = scaled(2'000'000, scale);
  std::vector<int> first(n + 1);  // rows hold 1 to 48 entries, most of them few
  for (int i = 0; i < n; i++) first[i + 1] = first[i] + 1 + int(48 * unit(1, i) * unit(2, i));
  int entries = first[n];
  auto col = [&](int j) { return int((1LL * j * n / entries + bits(3, j) % 8192) % n); };  // a band
  Array<int> start(n + 1, [&](int i) { return first[i]; }), column(entries, col);
  Array<float> value(entries, uniform(4)), x(n, uniform(5)), y(n, unwritten);
  Result r = measure([&] {
    LAUNCH(spmv, blocks_for(n), dim3(256), n, start.arg(), column.arg(), value.arg(), x.arg(),
           y.arg());
  });
  r.ok = !y.errors([&](int i, float v) {
    double want = 0;
    for (int j = first[i]; j < first[i + 1]; j++) want += unit(4, j) * unit(5, col(j));
    return near(v, want);
  });
  return r;
}

inline Result run_bitonic(double scale) {
  int blocks = scaled(2000, scale);
  Array<unsigned> in(blocks * 512, [](int i) { return bits(1, i); });
  Array<unsigned> out(blocks * 512, [](int) { return 0u; });
  Result r = measure([&] { LAUNCH(bitonic, dim3(blocks), dim3(256), in.arg(), out.arg()); });
  std::vector<unsigned> want(512);
  r.ok = !out.errors([&](int i, unsigned v) {
    if (i % 512 == 0) {
      for (int j = 0; j < 512; j++) want[j] = mix(bits(1, i + j));
      std::sort(want.begin(), want.end());
    }
    return v == want[i % 512];
  });
  return r;
}

inline Result run_attention(double scale) {
  int n = scaled(4096, std::sqrt(scale), 256);
  Array<float> query(n * 16, uniform(1)), key(n * 16, uniform(2)), value(n * 16, uniform(3));
  Array<float> out(n * 16, unwritten);
  Result r = measure([&] {
    LAUNCH(attention, blocks_for(n), dim3(256), n, query.arg(), key.arg(), value.arg(), out.arg());
  });
  r.ok = !out.errors([&](int i, float v) {
    if (!sampled(i, out.size * 10)) return bool(std::isfinite(v));
    double sum = 0, total = 0;
    for (int j = 0; j < n; j++) {
      double score = 0;
      for (int d = 0; d < 16; d++) score += unit(1, i / 16 * 16 + d) * unit(2, j * 16 + d);
      sum += std::exp(score) * unit(3, j * 16 + i % 16);
      total += std::exp(score);
    }
    return near(v, sum / total, 1e-4);
  });
  return r;
}

inline Result run_merge(double scale) {
  int n = scaled(2'000'000, scale, 2048);
  std::vector<unsigned> keys(n);
  for (int i = 0; i < n; i++) keys[i] = bits(1, i);
  for (auto run = keys.begin(); run != keys.end(); run += 1024) std::sort(run, run + 1024);
  Array<unsigned> in(n, [&](int i) { return keys[i]; }), out(n, [](int) { return 0u; });
  Result r = measure([&] { LAUNCH(merge, blocks_for(n), dim3(256), in.arg(), out.arg()); });
  for (auto run = keys.begin(); run != keys.end(); run += 2048) {
    std::inplace_merge(run, run + 1024, run + 2048);
  }
  r.ok = !out.errors([&](int i, unsigned v) { return v == keys[i]; });
  return r;
}

inline Result run_bfs(double scale) {
  int n = scaled(2'000'000, scale), depth = 1;
  std::vector<int> first(n + 1), want(n);
  for (int v = 0; v < n; v++) first[v + 1] = first[v] + 1 + bits(1, v) % 16;
  auto target = [&](int j) { return int((1LL * j * n / first[n] + bits(2, j) % 65536) % n); };
  auto level_of = [](int v) { return int(bits(3, v) % 4) - 2; };  // half unseen, a quarter frontier
  Array<int> start(n + 1, [&](int v) { return first[v]; }), neighbour(first[n], target);
  Array<int> level(n, level_of), reached(n, [](int) { return 0; });
  Result r = measure([&] {
    LAUNCH(bfs, blocks_for(n), dim3(256), n, depth, start.arg(), neighbour.arg(), level.arg(),
           reached.arg());
  });
  for (int v = 0; v < n; v++) {
    if (level_of(v) != depth) continue;
    for (int j = first[v]; j < first[v + 1]; j++) want[target(j)] = level_of(target(j)) < 0;
  }
  r.ok = !reached.errors([&](int v, int mark) { return mark == want[v]; });
  return r;
}

inline Result run_lennard_jones(double scale) {
  int n = scaled(8192, std::sqrt(scale), 256);
  Array<double> x(n, uniform(1)), y(n, uniform(2)), z(n, uniform(3)), energy(n, unwritten);
  Result r = measure([&] {
    LAUNCH(lennard_jones, blocks_for(n), dim3(256), n, x.arg(), y.arg(), z.arg(), energy.arg());
  });
  r.ok = !energy.errors([&](int i, double v) {
    if (!sampled(i, n * 4)) return bool(std::isfinite(v));
    double want = 0;
    for (int j = 0; j < n; j++) {
      double square = 0;
      for (int axis = 1; axis <= 3; axis++) square += std::pow(unit(axis, j) - unit(axis, i), 2);
      double sixth = std::pow(0.01 / (square + 0.01), 3);
      if (square < 0.25 && j != i) want += sixth * sixth - sixth;
    }
    return near(v, want, 1e-9);
  });
  return r;
}

inline Result run_scan(double scale) {
  int n = scaled(16'000'000, scale, 256), sum = 0;
  auto element = [](int i) { return int(bits(1, i) % 1000); };
  Array<int> in(n, element), out(n, [](int) { return -1; });
  Result r = measure([&] { LAUNCH(scan, blocks_for(n), dim3(256), in.arg(), out.arg()); });
  r.ok = !out.errors([&](int i, int v) {
    sum = (i % 256 == 0 ? 0 : sum) + element(i);
    return v == sum;
  });
  return r;
}

inline Result run_hgemm(double scale) {
  int n = scaled(768, std::cbrt(scale), 256);
  // Half-precision numbers from 1 to 2, whose ten fraction bits are random.
  auto half_bits = [](int stream) {
    return [=](int i) { return static_cast<unsigned short>(0x3c00 | bits(stream, i) % 1024); };
  };
  auto number = [](int stream, int i) { return 1 + bits(stream, i) % 1024 / 1024.0; };
  Array<unsigned short> a(n * n, half_bits(1)), b(n * n, half_bits(2));
  Array<float> c(n * n, unwritten);
  Result r = measure(
      [&] { LAUNCH(hgemm, dim3(n / 256, n / 8), dim3(256), n, a.arg(), b.arg(), c.arg()); });
  r.ok = !c.errors([&](int i, float v) {
    if (!sampled(i, c.size)) return bool(std::isfinite(v));
    double want = 0;
    for (int k = 0; k < n; k++) want += number(1, i / n * n + k) * number(2, k * n + i % n);
    return near(v, want);
  });
  return r;
}

// The mean of many launches, each waited for.
inline Result run_empty(double) {
  constexpr int kLaunches = 500;
  Result r = measure([] {
    for (int i = 0; i < kLaunches; i++) LAUNCH(empty, dim3(1), dim3(256), i), finish();
  });
  return {r.first / kLaunches, r.best / kLaunches, r.launches, true};
}

// ---- Command line: [--once] [SCALE] [KERNEL...]

struct Workload {
  std::string name;
  Result (*run)(double scale);
};
#define WORKLOAD(name) \
  bench::Workload { #name, bench::run_##name }

inline std::vector<Workload> all_workloads() {
  return {WORKLOAD(saxpy),         WORKLOAD(stencil),     WORKLOAD(transpose),
          WORKLOAD(reduce),        WORKLOAD(sgemm_tiled), WORKLOAD(sgemm_naive),
          WORKLOAD(nbody),         WORKLOAD(mandelbrot),  WORKLOAD(blackscholes),
          WORKLOAD(histogram),     WORKLOAD(spmv),        WORKLOAD(bitonic),
          WORKLOAD(attention),     WORKLOAD(merge),       WORKLOAD(bfs),
          WORKLOAD(lennard_jones), WORKLOAD(scan),        WORKLOAD(hgemm)};
}

// Returns the exit status: 0 if all is ok, 1 after a wrong result, 2 for bad arguments.
inline int run(int argc, char** argv, const std::vector<Workload>& known = all_workloads()) {
  double scale = 1;
  std::vector<Workload> chosen;
  for (int i = 1; i < argc; i++) {
    auto named =
        std::find_if(known.begin(), known.end(), [&](auto& w) { return w.name == argv[i]; });
    if (named != known.end() || argv[i] == std::string("empty")) {
      chosen.push_back(named != known.end() ? *named : WORKLOAD(empty));
      continue;
    }
    if (argv[i] == std::string("--once")) {
      only_once = true;
      continue;
    }
    char* end;
    scale = std::strtod(argv[i], &end);
    if (*end || !(scale > 0 && scale <= 8)) {
      std::fprintf(stderr,
                   "usage: %s [--once] [SCALE] [KERNEL...]\n0 < SCALE <= 8; kernels:", argv[0]);
      for (auto& w : known) std::fprintf(stderr, " %s", w.name.c_str());
      std::fprintf(stderr, "\n");
      return 2;
    }
  }
  bool ok = true;
  double warm_up = 0;
  for (auto& w : chosen.empty() ? known : chosen) {
    Result r = w.run(scale);
    std::printf("%s %.9f %s\n", w.name.c_str(), r.best, r.ok ? "ok" : "WRONG");
    std::fflush(stdout);
    ok &= r.ok;
    warm_up += r.first - r.best;
  }
  std::fprintf(stderr, "# first launches took %.3f s extra\n", warm_up);
  return !ok;
}

}  // namespace bench
