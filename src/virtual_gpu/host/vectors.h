// Vector operations that some hosts have an instruction for. Only for lockstep_simd_builds().
#pragma once

#include <cstdint>

namespace lockstep::host {
namespace {

using SixteenFloats = float __attribute__((ext_vector_type(16)));
using SixteenIntegers = int32_t __attribute__((ext_vector_type(16)));

/// Rounds toward zero. The integers are at least 128 away from the ends of their range.
inline SixteenFloats cutToFloats(SixteenIntegers integers) {
#ifdef __AVX512F__
  constexpr int kTowardZeroQuietly = 11;
  return __builtin_ia32_cvtdq2ps512_mask(integers, SixteenFloats(0), 0xffff, kTowardZeroQuietly);
#else
  const auto nearest = __builtin_convertvector(integers, SixteenFloats);
  const auto back = __builtin_convertvector(nearest, SixteenIntegers);
  const SixteenIntegers grew =
      __builtin_elementwise_abs(back) > __builtin_elementwise_abs(integers);
  return __builtin_bit_cast(SixteenFloats, __builtin_bit_cast(SixteenIntegers, nearest) + grew);
#endif
}

}  // namespace
}  // namespace lockstep::host
