// The high half of a sign-extended byte is packed with another half.
// RUN: %everywhere %s
#include "lanes.h"

BOTH unsigned compute(unsigned thread, const uint16_t* halves) {
  const int byte = int8_t(thread * 0x9e3779b9 >> 8);
  return (byte & 0xffff0000) | halves[thread];
}

int main() { return differencesFromHost<compute>(managed<uint16_t>({1, 2, 3})); }
