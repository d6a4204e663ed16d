// The float formats that the IR does not compute in: 16-bit, 8-bit and TF32.
#pragma once

#include "isa/ptx/instruction.h"

namespace lockstep::ptx {

constexpr bool isNarrow(ir::Number format) {
  return format == ir::Number::F16 || format == ir::Number::BF16;
}

/// A 16-bit float as a binary32; any other as it is.
Value widen(Builder& b, Value value, ir::Number format);
/// The reverse, rounding to nearest.
Value narrow(Builder& b, Value value, ir::Number format);

Value isNan(Builder& b, Value value);
/// +0 for what is not above zero, but a NaN stays one.
Value relu(Builder& b, Value value);

/// From a binary32 to the 8-bit format that `type` holds, rounding to nearest and saturating.
Value encodeFloat8(Builder& b, Value value, const DataType& type);
/// From a zero-extended byte to a binary32.
Value decodeFloat8(Builder& b, Value byte, const DataType& type);

/// The bits of a binary32 that a TF32 has.
constexpr uint32_t kTf32Bits = 0xffffe000;

}  // namespace lockstep::ptx
