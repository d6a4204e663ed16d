// The float formats that the IR does not compute in: TF32, and those of 16 bits or fewer.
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

/// From a binary32 to the format of 4 to 8 bits that `type` holds, rounding to nearest and
/// saturating.
Value encodeSmallFloat(Builder& b, Value value, const DataType& type);
/// From its zero-extended bits to a binary32.
Value decodeSmallFloat(Builder& b, Value code, const DataType& type);

/// The same for UE8M0, which is only an exponent.
Value encodeScale(Builder& b, Value value, bool roundsUp, bool staysFinite);
Value decodeScale(Builder& b, Value code);

/// The bits of a binary32 that a TF32 has.
constexpr uint32_t kTf32Bits = 0xffffe000;

}  // namespace lockstep::ptx
