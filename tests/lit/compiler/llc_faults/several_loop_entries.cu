// Lanes enter one cycle at different places.
// RUN: %everywhere %s --timeout 20
#include "lanes.h"

BOTH unsigned compute(unsigned thread) {
  unsigned value = thread * 2654435761U + 3;
  int steps = 3 + thread % 13;
  if (thread % 3 == 1) goto second;
  if (thread % 3 == 2) goto third;
first:
  value = value * 7 + 5;
  if (--steps <= 0) return value;
  if (value & 0x40) goto third;
second:
  value ^= value >> 5;
  if (--steps <= 0) return value + 7;
  if (value & 8) goto first;
third:
  value = value * 3 + steps;
  if (--steps <= 0) return value + 9;
  if (value & 0x200) goto second;
  goto first;
}

int main() { return differencesFromHost<compute>(); }
