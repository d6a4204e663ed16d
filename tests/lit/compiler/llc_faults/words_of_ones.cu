// The complement of a widened value has a high word of all ones.
// RUN: %everywhere %s
#include "lanes.h"

BOTH uint64_t compute(unsigned thread, unsigned rounds) {
  uint64_t value = thread * 0x9e3779b97f4a7c15;
#pragma nounroll
  for (unsigned round = 0; round < rounds; ++round) value = (value | ~uint64_t(thread)) * value + 1;
  return value;
}

int main() { return differencesFromHost<compute>(3U); }
