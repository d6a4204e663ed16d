#include "isa/amdgpu/lift/bit_fields.h"

#include "support/bits.h"

namespace lockstep::amdgpu {
namespace {

Value narrowed(ir::Builder& b, Value value) {
  return value.type == Type::B64 ? b.truncate(value) : value;
}

Value position(ir::Builder& b, Opcode count, Value value) {
  return b.select(b.eq(value, 0), ~uint64_t{0}, narrowed(b, b.pure(count, {value})));
}

/// After an overflow, the signed limit on the side opposite to the wrapped result.
Value saturated(ir::Builder& b, Carried wrapped) {
  const Value limit = b.bitXor(b.shrS(wrapped.result, 31), 0x80000000);
  return b.select(wrapped.carry, limit, wrapped.result);
}

}  // namespace

Value toWord(ir::Builder& b, Value condition) { return b.select(condition, b.b32(1), 0); }

Value plus(ir::Builder& b, Value value, int64_t offset) {
  return offset == 0 ? value : b.add(value, offset);
}

Value field(ir::Builder& b, Value value, unsigned offset, unsigned width, bool isSigned) {
  if (const std::optional<uint64_t> bits = b.constantBits(value)) {
    const uint64_t part = *bits >> offset & lowBits(width);
    return b.constant(value.type, isSigned ? signExtend(part, width) : part);
  }
  const unsigned above = ir::bitWidth(value.type) - offset - width;
  if (isSigned) return b.shrS(above == 0 ? value : b.shl(value, above), above + offset);
  const Value shifted = offset == 0 ? value : b.shrU(value, offset);
  return above == 0 ? shifted : b.bitAnd(shifted, lowBits(width));
}

Value variableField(ir::Builder& b, Value value, Value offset, Value width, bool isSigned) {
  const unsigned size = ir::bitWidth(value.type);
  const std::optional<uint64_t> knownOffset = b.constantBits(offset);
  const std::optional<uint64_t> knownWidth = b.constantBits(width);
  if (knownOffset && knownWidth && *knownWidth != 0) {
    const unsigned start = *knownOffset % size;
    return field(b, value, start, std::min<unsigned>(*knownWidth, size - start), isSigned);
  }
  const Opcode shift = isSigned ? Opcode::ShrS : Opcode::ShrU;
  const Value spare = b.sub(b.b32(size), width);
  const Value part = b.binary(shift, b.shl(b.binary(shift, value, offset), spare), spare);
  return b.select(b.eq(width, 0), 0, part);
}

Value fieldMask(ir::Builder& b, Type type, Value width, Value offset) {
  return b.shl(b.sub(b.shl(b.constant(type, 1), width), 1), offset);
}

Value packHalves(ir::Builder& b, Value low, Value high) {
  return b.bitOr(field(b, low, 0, 16), b.shl(high, 16));
}

Value clampSigned(ir::Builder& b, Value value, int64_t least, int64_t most) {
  return b.binary(Opcode::MinS, b.binary(Opcode::MaxS, value, least), most);
}

Value firstOneFromTop(ir::Builder& b, Value value) {
  return position(b, Opcode::LeadingZeros, value);
}

Value firstOneFromBottom(ir::Builder& b, Value value) {
  return position(b, Opcode::TrailingZeros, value);
}

Value firstUnlikeSign(ir::Builder& b, Value value) {
  return firstOneFromTop(b, b.bitXor(value, b.shrS(value, ir::bitWidth(value.type) - 1)));
}

Value countOnes(ir::Builder& b, Value value) {
  return narrowed(b, b.pure(Opcode::PopCount, {value}));
}

Carried addUnsigned(ir::Builder& b, Value x, Value y, std::optional<Value> carryIn) {
  const Value sum = b.add(x, y);
  if (!carryIn) return {sum, b.ltU(sum, x)};
  const Value total = b.add(sum, toWord(b, *carryIn));
  return {total, b.bitOr(b.ltU(sum, x), b.ltU(total, sum))};
}

Carried subtractUnsigned(ir::Builder& b, Value x, Value y, std::optional<Value> borrowIn) {
  const Value difference = b.sub(x, y);
  if (!borrowIn) return {difference, b.ltU(x, y)};
  const Value borrow = toWord(b, *borrowIn);
  return {b.sub(difference, borrow), b.bitOr(b.ltU(x, y), b.ltU(difference, borrow))};
}

Carried addSigned(ir::Builder& b, Value x, Value y) {
  const Value sum = b.add(x, y);
  return {sum, b.bitXor(b.ltS(sum, x), b.ltS(y, 0))};
}

Carried subtractSigned(ir::Builder& b, Value x, Value y) {
  const Value difference = b.sub(x, y);
  return {difference, b.bitXor(b.ltS(difference, 0), b.ltS(x, y))};
}

Value addSaturating(ir::Builder& b, Value x, Value y, bool isSigned) {
  if (isSigned) return saturated(b, addSigned(b, x, y));
  return b.add(b.binary(Opcode::MinU, x, b.bitNot(y)), y);
}

Value subtractSaturating(ir::Builder& b, Value x, Value y, bool isSigned) {
  if (isSigned) return saturated(b, subtractSigned(b, x, y));
  return b.sub(b.binary(Opcode::MaxU, x, y), y);
}

}  // namespace lockstep::amdgpu
