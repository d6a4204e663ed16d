#pragma once

#include <optional>
#include <string_view>

#include "ir/operation.h"

namespace lockstep::ptx {

/// A type suffix such as .u32 or .f16x2.
struct DataType {
  enum class Kind : uint8_t { Predicate, Bits, Unsigned, Signed, Float };

  std::string_view name;
  Kind kind = Kind::Bits;
  unsigned bits = 32;   ///< Of the whole, for a pair.
  unsigned packed = 1;  ///< How many numbers it holds.

  constexpr bool isSigned() const { return kind == Kind::Signed; }
  constexpr bool isFloat() const { return kind == Kind::Float; }
  constexpr bool isPredicate() const { return kind == Kind::Predicate; }
  constexpr unsigned bytes() const { return (bits + 7) / 8; }
  constexpr unsigned elementBits() const { return bits / packed; }

  /// The IR type in which it travels.
  constexpr ir::Type carrier() const {
    return isPredicate() ? ir::Type::B1 : bits > 32 ? ir::Type::B64 : ir::Type::B32;
  }

  /// The format of one element. Narrow integers count as the 32-bit ones they are extended to.
  ir::Number number() const;
};

std::optional<DataType> findType(std::string_view name);

/// The integer type of that width, from 8 to 64 bits.
DataType integerType(unsigned bits, bool isSigned = false);

constexpr DataType kPredicate{"pred", DataType::Kind::Predicate, 1};
constexpr DataType kU32{"u32", DataType::Kind::Unsigned, 32};
constexpr DataType kU64{"u64", DataType::Kind::Unsigned, 64};
constexpr DataType kF32{"f32", DataType::Kind::Float, 32};

}  // namespace lockstep::ptx
