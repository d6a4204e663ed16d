// A product that is rounded to a half keeps the sign of its zero.
// RUN: %everywhere %s
#include "lanes.h"

BOTH uint16_t compute(unsigned thread, const float* factors) {
  return __builtin_bit_cast(uint16_t, _Float16(factors[thread % 4] * factors[thread % 4 + 4]));
}

int main() {
  return differencesFromHost<compute>(managed<float>({-2, 1e-40F, 3, 0, 0, -1e-10F, 0.3F, -1}));
}
