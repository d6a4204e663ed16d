#pragma once

#include <bit>
#include <cstdint>

namespace lockstep {

/// A word whose `count` lowest bits are set, for a count from 0 to 64.
constexpr uint64_t lowBits(unsigned count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

/// The `width` lowest bits of `value`, read as a signed number. The width is from 1 to 64.
constexpr int64_t signExtend(uint64_t value, unsigned width) {
  return static_cast<int64_t>(value << (64 - width)) >> (64 - width);
}

constexpr uint64_t divideRoundingUp(uint64_t value, uint64_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr uint64_t alignUp(uint64_t value, uint64_t alignment) {
  return divideRoundingUp(value, alignment) * alignment;
}

/// Calls `visit` with the position of each set bit, lowest first.
template <class Visit>
constexpr void forEachBit(uint64_t bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(static_cast<unsigned>(std::countr_zero(bits)));
}

}  // namespace lockstep
