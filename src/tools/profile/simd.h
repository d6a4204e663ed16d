#pragma once

#include <cstdint>

/// Builds a function for each SIMD level; the loader picks the host's. What it calls in its loops
/// must be inlined into it. It must not be inline itself: clang then omits templates that it uses.
#define LOCKSTEP_EACH_SIMD_LEVEL \
  __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))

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
