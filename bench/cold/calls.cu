#include "twins.h"
struct V {
  float x, y, z;
};
HD V operator+(V a, V b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
HD V operator-(V a, V b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
HD V operator*(V a, float s) { return {a.x * s, a.y * s, a.z * s}; }
HD float dot(V a, V b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
struct Ball {
  V c;
  float r;
  HD float hit(V o, V d) const {
    V e = o - c;
    float b = dot(e, d), q = b * b - dot(e, e) + r * r;
    return q > 0 ? -b - sqrtf(q) : -1;
  }
};
struct Shape {
  HD virtual float hit(V o, V d) const = 0;
  HD virtual V normal(V p) const = 0;
};
struct Sphere : Shape {
  Ball b;
  HD Sphere(Ball b) : b(b) {}
  HD float hit(V o, V d) const { return b.hit(o, d); }
  HD V normal(V p) const { return (p - b.c) * (1 / b.r); }
};
struct Floor : Shape {
  HD float hit(V o, V d) const { return d.y < 0 ? (-2 - o.y) / d.y : -1; }
  HD V normal(V) const { return {0, 1, 0}; }
};
const int S = 32, W = 768;
HD Ball ball(int i) {
  return {{hash(i) % 80 / 10.f - 4, hash(i + 99) % 40 / 10.f - 2, 5 + hash(i + 7) % 40 / 10.f},
          .6f};
}

HD void build(Shape** s) {
  for (int i = 0; i < S - 1; i++) s[i] = new Sphere(ball(i));
  s[S - 1] = new Floor;
}

HD V eye(int i) {
  V d = {(i % W - W / 2) / (float)W, (i / W - W / 2) / (float)W, 1};
  return d * (1 / sqrtf(dot(d, d)));
}

HD float virt(Shape** s, int i) {
  V o = {0, 0, 0}, d = eye(i);
  float a = 0, w = 1;
  for (int k = 0; k < 4; k++) {
    float t = 1e9;
    int j = -1;
    for (int n = 0; n < S; n++) {
      float u = s[n]->hit(o, d);
      if (u > 1e-2f && u < t) t = u, j = n;
    }
    if (j < 0) break;
    o = o + d * t;
    V n = s[j]->normal(o);
    a += w * fabsf(n.y);
    w *= .5f;
    d = d - n * (2 * dot(d, n));
  }
  return a;
}

HD float rec(const Ball* s, V o, V d, int k) {
  float t = 1e9;
  int j = -1;
  for (int n = 0; n < S; n++) {
    float u = s[n].hit(o, d);
    if (u > 1e-2f && u < t) t = u, j = n;
  }
  if (j < 0) return .1f;
  o = o + d * t;
  V n = (o - s[j].c) * (1 / s[j].r);
  return k ? fabsf(n.y) + .5f * rec(s, o, d - n * (2 * dot(d, n)), k - 1) : 0;
}

HD float iter(const Ball* s, V o, V d, int k) {
  float a = 0, w = 1;
  for (;; k--) {
    float t = 1e9;
    int j = -1;
    for (int n = 0; n < S; n++) {
      float u = s[n].hit(o, d);
      if (u > 1e-2f && u < t) t = u, j = n;
    }
    if (j < 0) return a + w * .1f;
    if (!k) return a;
    o = o + d * t;
    V n = (o - s[j].c) * (1 / s[j].r);
    a += w * fabsf(n.y);
    w *= .5f;
    d = d - n * (2 * dot(d, n));
  }
}

__global__ void make(Shape** s) { build(s); }
__global__ void ray_virtual(Shape** s, float* o) { o[GID] = virt(s, GID); }
__global__ void ray_recursive(const Ball* s, float* o, int k) {
  o[GID] = rec(s, {0, 0, 0}, eye(GID), k);
}

__global__ void ray_loop(const Ball* s, float* o, int k) {
  o[GID] = iter(s, {0, 0, 0}, eye(GID), k);
}

HD u32 queens(u32 all, u32 c, u32 l, u32 r) {
  if (c == all) return 1;
  u32 n = 0;
  for (u32 f = all & ~(c | l | r); f; f &= f - 1) {
    u32 b = f & -f;
    n += queens(all, c | b, (l | b) << 1, (r | b) >> 1);
  }
  return n;
}

HD u32 qstart(u32 i, u32 N) {
  u32 c = 0, l = 0, r = 0;
  for (int k = 0; k < 4; k++, i /= N) {
    u32 b = 1u << i % N;
    if (b & (c | l | r)) return 0;
    c |= b;
    l = (l | b) << 1;
    r = (r | b) >> 1;
  }
  return queens((1u << N) - 1, c, l, r);
}

__global__ void nqueens(u32* o, u32 N) { o[GID] = qstart(GID, N); }
int main(int count, char** names) {
  start(count, names);
  cudaDeviceSetLimit(cudaLimitStackSize, 8192);
  const int N = W * W;
  float *o = alloc<float>(N), *r = alloc<float>(N);
  Shape **s = alloc<Shape*>(S), *hs[S];
  Ball* b = alloc<Ball>(S);
  for (int i = 0; i < S; i++) b[i] = ball(i);
  build(hs);
  auto ok = [&] { return close(o, r, N, 1e-2, .01); };
  race(
      "ray_virtual",
      [&] {
        make<<<1, 1>>>(s);
        ray_virtual<<<N / 128, 128>>>(s, o);
      },
      [&] {
        for (int i = 0; i < N; i++) r[i] = virt(hs, i);
      },
      ok);
  race(
      "ray_recursive", [&] { ray_recursive<<<N / 128, 128>>>(b, o, 4); },
      [&] {
        for (int i = 0; i < N; i++) r[i] = rec(b, {0, 0, 0}, eye(i), 4);
      },
      ok);
  race(
      "ray_loop", [&] { ray_loop<<<N / 128, 128>>>(b, o, 4); },
      [&] {
        for (int i = 0; i < N; i++) r[i] = iter(b, {0, 0, 0}, eye(i), 4);
      },
      ok);
  race(
      "nqueens", [&] { nqueens<<<162, 128>>>((u32*)o, 12); },
      [&] {
        for (int i = 0; i < 20736; i++) ((u32*)r)[i] = qstart(i, 12);
      },
      [&] { return same(o, r, 20736); });
}
