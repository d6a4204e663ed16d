// Short integer sequences that several instruction families need.
#pragma once

#include "ir/builder.h"

namespace lockstep::amdgpu {

using ir::Number;
using ir::Opcode;
using ir::Rounding;
using ir::Type;
using ir::Value;

/// 1 or 0, from a b1.
Value toWord(ir::Builder& b, Value condition);

/// Adds nothing for an offset of zero.
Value plus(ir::Builder& b, Value value, int64_t offset);

Value field(ir::Builder& b, Value value, unsigned offset, unsigned width, bool isSigned = false);

/// A field whose width, below that of the type, is only known at run time. An empty one gives 0.
Value variableField(ir::Builder& b, Value value, Value offset, Value width, bool isSigned);

/// `width` ones, shifted left by `offset`.
Value fieldMask(ir::Builder& b, Type type, Value width, Value offset);

/// Of two words, the low 16 bits each.
Value packHalves(ir::Builder& b, Value low, Value high);

Value clampSigned(ir::Builder& b, Value value, int64_t least, int64_t most);

// Bit positions as a b32, or -1 if there is no such bit.
Value firstOneFromTop(ir::Builder& b, Value value);
Value firstOneFromBottom(ir::Builder& b, Value value);
Value firstUnlikeSign(ir::Builder& b, Value value);

Value countOnes(ir::Builder& b, Value value);

struct Carried {
  Value result;
  Value carry;  ///< A b1: the carry, the borrow or the signed overflow.
};
Carried addUnsigned(ir::Builder& b, Value x, Value y, std::optional<Value> carryIn = {});
Carried subtractUnsigned(ir::Builder& b, Value x, Value y, std::optional<Value> borrowIn = {});
Carried addSigned(ir::Builder& b, Value x, Value y);
Carried subtractSigned(ir::Builder& b, Value x, Value y);

Value addSaturating(ir::Builder& b, Value x, Value y, bool isSigned);
Value subtractSaturating(ir::Builder& b, Value x, Value y, bool isSigned);

}  // namespace lockstep::amdgpu
