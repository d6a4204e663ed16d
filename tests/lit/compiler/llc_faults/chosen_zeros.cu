// The two zeros are equal, so a comparison keeps whichever the source says.
// RUN: %everywhere %s
#include "lanes.h"

BOTH uint64_t compute(unsigned thread) {
  const double x = int(thread % 3) * -0.75;
  const auto y = float(x);
  return __builtin_bit_cast(uint64_t, x < 0 ? x : 0) +
         __builtin_bit_cast(uint32_t, y > -0.F ? y : -0.F);
}

int main() { return differencesFromHost<compute>(); }
