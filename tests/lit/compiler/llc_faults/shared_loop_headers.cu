// Two nested loops jump back to one place.
// RUN: %everywhere %s
#include "lanes.h"

BOTH uint64_t compute(unsigned thread, uint8_t* bytes, unsigned flags) {
  const uint64_t seed = (thread + 0x9e3779b9) * 0xd1342543de82ef95;
  const unsigned limit = unsigned(seed) * 0x4f6cdd1d >> (seed >> 15 & 31);
  uint8_t* own = bytes + 16 * thread;
  uint8_t small = seed >> 8;
  float level;
  int fuel = 7;
  memset(own, 0, 16);
first:
  level = small & __builtin_popcount(small);
  memset(own + 1, small, 6);
  if (thread > limit && fuel-- > 0) goto first;
second:
  small = own[limit % 4];
  memset(own + limit % 4, uint8_t(seed), 8);
  if (float(thread) > level && fuel-- > 0) goto first;
  if ((flags || (limit & 16)) && fuel-- > 0) goto second;
  return fuel * 256 + own[1];
}

int main() { return differencesFromHost<compute>(managed<uint8_t>({}, 16 * kThreads), 0U); }
