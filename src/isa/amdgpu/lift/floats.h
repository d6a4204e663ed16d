// Floating-point steps that obey the MODE register.
#pragma once

#include "isa/amdgpu/lift/wave.h"

namespace lockstep::amdgpu {

struct FloatLayout {
  unsigned fractionBits;
  unsigned exponentBits;

  constexpr int bias() const { return (1 << (exponentBits - 1)) - 1; }
  constexpr uint64_t sign() const { return uint64_t{1} << (fractionBits + exponentBits); }
  constexpr uint64_t leastNormal() const { return uint64_t{1} << fractionBits; }
  constexpr uint64_t infinity() const { return sign() - leastNormal(); }
};

constexpr FloatLayout layoutOf(unsigned bits) {
  return bits == 16 ? FloatLayout{10, 5} : bits == 32 ? FloatLayout{23, 8} : FloatLayout{52, 11};
}
constexpr FloatLayout layoutOf(Value value) { return layoutOf(ir::bitWidth(value.type)); }

/// What `compute` gives in the rounding mode that applies to `type`.
Value rounded(Wave& w, OperandType type, const std::function<Value(Rounding)>& compute);
Value arithmetic(Wave& w, OperandType type, Opcode opcode, std::initializer_list<Value> operands);

/// Replaces a denormal with zero: always, or if MODE asks for that on inputs.
Value flush(Wave& w, OperandType type, Value bits);
Value flushInput(Wave& w, OperandType type, Value bits);

/// Turns a result into the bits of `type`, with the instruction's output modifiers.
Value finishFloat(Wave& w, OperandType type, Value value, bool clamp, unsigned outputScale);

// On a binary32 or a binary64.
Value isNan(Wave& w, Value value);
Value isZero(Wave& w, Value value);
Value magnitude(Wave& w, Value value);
Value biasedExponent(Wave& w, Value value);  ///< A b32.
Value powerOfTwo(Wave& w, Type type, int exponent);
/// For a b32 exponent of the normal range.
Value powerOfTwo(Wave& w, Type type, Value exponent);
/// `value` times two to the b32 `exponent`, rounded once.
Value scaleByPowerOfTwo(Wave& w, Value value, Value exponent, Rounding rounding);

}  // namespace lockstep::amdgpu
