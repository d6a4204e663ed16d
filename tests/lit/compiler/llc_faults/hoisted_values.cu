// One arm of a switch only moves a value.
// RUN: %everywhere %s
#include "lanes.h"

BOTH uint64_t compute(unsigned thread, int* words, unsigned offset) {
  unsigned value = thread + offset;
  uint64_t high = 0;
  switch (thread % 9) {
    case 5:
      words[thread] = 1;
      break;
    case 1:
      words[thread] = 2;
      break;
    case 2:
      high = words[kThreads];
      break;
    default:
      high = value;
      value = 0;
  }
  return high * 1000 + value;
}

int main() { return differencesFromHost<compute>(managed<int>({}, kThreads + 1), 8U); }
