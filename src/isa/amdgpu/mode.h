#pragma once

#include <compare>
#include <cstdint>

namespace lockstep::amdgpu {

/// Positions in the MODE register. The fields for binary64, two bits up, also govern binary16.
enum ModeBit : uint8_t {
  kRounding = 0,
  kKeepInputDenormals = 4,
  kKeepOutputDenormals = 5,
  kClampNanToZero = 8,
  kIeee = 9,
  kClampHalfOverflow = 23,
  kIndexesVgprs = 27,  ///< On gfx9.
  /// While it does, the four bits above have a copy of M0's choice of operands.
  kIndexedOperands = 28,
};

/// What is known of the MODE register at a point of the code.
struct KnownMode {
  uint32_t bits = 0;  ///< Zero where unknown.
  uint32_t known = ~uint32_t{0};

  auto operator<=>(const KnownMode&) const = default;
};

}  // namespace lockstep::amdgpu
