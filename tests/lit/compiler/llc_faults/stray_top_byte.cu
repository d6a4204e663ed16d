// Three packed bytes times a small constant, added to 64 bits.
// RUN: %everywhere %s
#include "lanes.h"

BOTH uint64_t compute(unsigned thread, const uint8_t* pixels, const uint64_t* sums) {
  uint16_t pair;
  memcpy(&pair, pixels + 3 * thread, 2);
  const unsigned colour = (pair & 255) << 16 | (pair & 0xff00) | pixels[3 * thread + 2];
  return sums[thread] + uint64_t(colour) * 1000003;
}

int main() {
  return differencesFromHost<compute>(managed<uint8_t>({1, 2, 3, 4, 5, 6}, 3 * kThreads),
                                      managed<uint64_t>({}));
}
