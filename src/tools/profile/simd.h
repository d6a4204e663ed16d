#pragma once

#include <cstdint>
#include "virtual_gpu/host/host.h"

namespace lockstep::profile {

template <class T, int N>
using Vector = T __attribute__((ext_vector_type(N)));

/// Bit n tells whether element n of a comparison is true.
template <class Comparison>
[[gnu::always_inline]] inline uint32_t trueBits(const Comparison& comparison) {
  constexpr int kCount = __builtin_vectorelements(Comparison);
  const auto bits = __builtin_convertvector(comparison, Vector<bool, kCount>);
  uint32_t word = 0;
  __builtin_memcpy(&word, &bits, sizeof bits);
  return word & static_cast<uint32_t>((uint64_t{1} << kCount) - 1);
}

}  // namespace lockstep::profile
