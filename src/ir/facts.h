// What a lifter knows of a machine instruction besides its meaning. Tools read these facts, and
// never an instruction's text.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace lockstep::ir {

/// A float format is known by its exponent bits.
constexpr uint64_t kHalfExponent = 0x7c00;
constexpr uint64_t kBfloatExponent = 0x7f80;
constexpr uint64_t kSingleExponent = 0x7f800000;
constexpr uint64_t kDoubleExponent = 0x7ff0000000000000;

/// One result of an instruction, as the search for floating-point events sees it.
struct ResultFacts {
  enum class Role : uint8_t {
    Other,
    Computes,  ///< It is a new number.
    Carries,   ///< It is an operand, perhaps with another sign.
    Chooses,   ///< It is one of the operands, by a condition.
    Scales,    ///< The first step of a division.
  };

  Role role = Role::Other;
  uint64_t exponent = 0;  ///< If it is known to be a float.
};

struct CacheHints {
  bool deviceScope = false;  ///< It misses the caches above L2.
  bool streaming = false;
  bool skipsInfinityCache = false;
};

/// What one run of an instruction adds to a profile.
struct Cost {
  enum class Kind : uint8_t {
    Integer,
    Floating,
    Special,
    Matrix,
    Memory,
    CrossLane,
    Control,
    Wait
  };
  enum class Precision : uint8_t { Half, Single, Double, Matrix };
  enum class Branch : uint8_t {
    None,
    Uniform,
    ByLane,  ///< A Branch or a CallIndirect splits the lanes.
    ByMask,  ///< It switches lanes off.
  };

  Kind kind = Kind::Integer;
  Branch branch = Branch::None;
  Precision precision = Precision::Single;
  bool scalar = false;
  bool constantLoad = false;
  uint32_t flops = 0;  ///< Per lane, but for Precision::Matrix per wave.
};

constexpr Cost::Precision precisionOf(uint64_t exponent) {
  if (exponent == kDoubleExponent) return Cost::Precision::Double;
  return exponent == kSingleExponent ? Cost::Precision::Single : Cost::Precision::Half;
}

struct Facts {
  Cost cost = {};
  CacheHints hints = {};
  bool texture = false;      ///< Its accesses are those of our sampler, not the hardware's.
  bool movesMatrix = false;  ///< Besides its request, it has an access that only ever faults.
  bool syncsLanes = false;   ///< It orders the accesses of the lanes that take part.
  bool shuffles = false;     ///< Its Permute must not read a lane that takes no part.
  bool jumpTable = false;    ///< Each of its Branches is its own.
  bool paired = false;       ///< It is two operations, each with one result.
  int16_t flatOffset =
      0;  ///< The part of its generic address that has no say in the choice of memory.
  std::string_view errorBound = {};
  std::array<ResultFacts, 2> results = {};  ///< These differ only if it is paired.
  /// If it closes a waterfall loop: the position of the instruction that starts each trip.
  std::optional<uint64_t> waterfallHead = {};
};

}  // namespace lockstep::ir
