#pragma once

#include <cstdint>

namespace lockstep {

/// The extent of a grid or block, or a position in one.
struct Dim3 {
  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;

  constexpr uint64_t volume() const { return uint64_t{x} * y * z; }

  constexpr uint32_t operator[](unsigned axis) const { return axis == 0 ? x : axis == 1 ? y : z; }

  /// The position of element `index` in this extent, with x changing fastest.
  constexpr Dim3 position(uint64_t index) const {
    return {static_cast<uint32_t>(index % x), static_cast<uint32_t>(index / x % y),
            static_cast<uint32_t>(index / x / y)};
  }

  constexpr bool operator==(const Dim3&) const = default;
};

}  // namespace lockstep
