#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include "twins.h"
int main(int count, char** names) {
  start(count, names);
  const int N = 1 << 22, M = 1 << 25;
  u32 *k = alloc<u32>(M), *o = alloc<u32>(M), *r = alloc<u32>(M), *t = alloc<u32>(N);
  for (int i = 0; i < M; i++) k[i] = hash(i);
  size_t z = 64 << 20;
  void* w = alloc<char>(z);
  race(
      "cub_radix_sort", [&] { cub::DeviceRadixSort::SortKeys(w, z, k, o, N); },
      [&] {
        u32* s = k;
        for (int p = 0; p < 4; p++) {
          u32 *d = p & 1 ? r : t, c[257] = {};
          for (int i = 0; i < N; i++) c[(s[i] >> 8 * p & 255) + 1]++;
          for (int i = 0; i < 256; i++) c[i + 1] += c[i];
          for (int i = 0; i < N; i++) d[c[s[i] >> 8 * p & 255]++] = s[i];
          s = d;
        }
      },
      [&] { return same(o, r, N); });
  race(
      "cub_scan", [&] { cub::DeviceScan::InclusiveSum(w, z, k, o, M); },
      [&] {
        u32 s = 0;
        for (int i = 0; i < M; i++) r[i] = s += k[i];
      },
      [&] { return same(o, r, M); });
}
