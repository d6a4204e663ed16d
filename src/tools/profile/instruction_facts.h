// What an instruction's text says about it. The wave IR has its meaning, but not what it costs.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "lockstep/profile.h"
#include "target/target.h"

namespace lockstep::profile {

/// A float format is known by its exponent bits.
constexpr uint64_t kHalfExponent = 0x7c00;
constexpr uint64_t kBfloatExponent = 0x7f80;
constexpr uint64_t kSingleExponent = 0x7f800000;
constexpr uint64_t kDoubleExponent = 0x7ff0000000000000;

/// For "f16", "bf16x2", "f32" and the like; 0 for other types.
uint64_t exponentOfType(std::string_view type);

/// One result of an instruction, as the search for floating-point events sees it.
struct ResultFacts {
  enum class Role : uint8_t {
    Other,
    Carries,  ///< It is an operand, perhaps with another sign.
    Chooses,  ///< It is one of the operands, by a condition.
    Scales,   ///< The first step of a division.
  };

  Role role = Role::Other;
  uint64_t exponent = 0;  ///< If it is known to be a float.
};

struct CacheHints {
  bool deviceScope = false;  ///< It misses the caches above L2.
  bool streaming = false;
  bool skipsInfinityCache = false;
};

struct InstructionFacts {
  enum class Branch : uint8_t {
    None,
    Uniform,
    ByLane,      ///< A Branch or a CallIndirect splits the lanes.
    ByMask,      ///< It switches lanes off.
    MaybeByMask  ///< It sets the mask, which is a branch if a test for no lanes follows.
  };

  uint64_t InstructionMix::* kind = &InstructionMix::integer;
  bool scalar = false;
  Branch branch = Branch::None;
  bool constantLoad = false;
  bool texture = false;      ///< Its accesses are those of our sampler, not the hardware's.
  bool movesMatrix = false;  ///< Besides its request, it has an access that only ever faults.
  CacheHints hints;
  uint64_t Counters::* precision = &Counters::singleFlops;
  uint32_t flops = 0;  ///< Per lane, but for matrixFlops per wave.
  std::string_view errorBound;
  std::array<ResultFacts, 2> results;  ///< These differ only for a VOPD pair.
};

InstructionFacts ptxFacts(std::string_view text);
InstructionFacts rdna3Facts(std::string_view text);

inline InstructionFacts factsOf(std::string_view text, Vendor vendor) {
  return vendor == Vendor::Amd ? rdna3Facts(text) : ptxFacts(text);
}

uint64_t Counters::* precisionOf(uint64_t exponent);

/// Whether `word` is one of `choices`, which have spaces between them.
bool isOneOf(std::string_view word, std::string_view choices);

}  // namespace lockstep::profile
