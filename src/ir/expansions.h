// Sequences of primitives that both instruction sets need. Being plain IR, they give the same bits
// on both engines and on every host.
#pragma once

#include "ir/builder.h"

namespace lockstep::ir {

/// Replaces a denormal with the zero of its sign.
Value flushDenormal(Builder& builder, Value value, Number format);

/// Clamps a binary32 or binary64 to [+0, 1]; a NaN gives +0.
Value saturate(Builder& builder, Value value);

/// FAdd, FSub, FMul or FFma on F16 or BF16 operands, rounded once.
Value narrowArithmetic(Builder& builder, Opcode opcode, Number format,
                       std::initializer_list<Value> operands,
                       Rounding rounding = Rounding::NearestEven);

// Stand-ins for the hardware's approximations, on binary32 with denormals. Each is within 1 ULP
// (sine and cosine: within 2^-23 absolute) and exact in IEEE 754's special cases.
Value approximateExp2(Builder& builder, Value x);
Value approximateLog2(Builder& builder, Value x);
/// The angle is in whole turns.
Value approximateSinTurns(Builder& builder, Value turns);
Value approximateCosTurns(Builder& builder, Value turns);

}  // namespace lockstep::ir
