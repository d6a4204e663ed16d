#pragma once

#include <cstdint>

namespace lockstep::check {

/// Calls `visit` with the number of each 4-byte word that a range touches, and a mask of its bytes.
template <class Visit>
[[gnu::always_inline]] inline void forEachWord(uint64_t address, uint64_t bytes, Visit visit) {
  const uint64_t end = address + bytes;
  for (uint64_t word = address / 4; word * 4 < end; ++word) {
    unsigned mask = 15;
    if (word * 4 < address) mask &= 15U << address % 4;
    if (word * 4 + 4 > end) mask &= 15U >> (4 - end % 4);
    visit(word, mask);
  }
}

}  // namespace lockstep::check
