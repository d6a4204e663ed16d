// An integer of 65,520 or more is an infinite half, even if it has only a few bits set.
// RUN: %everywhere %s
#include "lanes.h"

BOTH uint64_t compute(unsigned thread) {
  const float direct = _Float16((thread & 63) << 20),
              rounded = _Float16(float((thread & 31) << 18));
  return uint64_t{__builtin_bit_cast(uint32_t, direct)} << 32 |
         __builtin_bit_cast(uint32_t, rounded);
}

int main() { return differencesFromHost<compute>(); }
