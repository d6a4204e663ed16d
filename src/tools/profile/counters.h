// Counters are nothing but words, so they are added and stored as such.
#pragma once

#include <array>
#include <bit>

#include "lockstep/profile.h"

namespace lockstep::profile {

template <class Counts>
using WordsOf = std::array<uint64_t, sizeof(Counts) / sizeof(uint64_t)>;

template <class Counts>
void add(Counts& sum, const Counts& more, uint64_t times = 1) {
  auto words = std::bit_cast<WordsOf<Counts>>(sum);
  const auto moreWords = std::bit_cast<WordsOf<Counts>>(more);
  for (size_t index = 0; index < words.size(); ++index) words[index] += moreWords[index] * times;
  sum = std::bit_cast<Counts>(words);
}

}  // namespace lockstep::profile
