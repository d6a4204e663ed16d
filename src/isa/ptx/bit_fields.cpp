#include "isa/ptx/bit_fields.h"

#include <algorithm>

#include "support/bits.h"

namespace lockstep::ptx {

using ir::Builder;
using ir::Value;

namespace {

std::vector<Value> splitInHalves(Builder& b, std::span<const Value> parts, unsigned bits) {
  std::vector<Value> halves;
  for (const Value part : parts) {
    halves.push_back(bits == 64 ? b.truncate(part) : b.bitAnd(part, lowBits(bits / 2)));
    halves.push_back(bits == 64 ? b.highHalf(part) : b.shrU(part, bits / 2));
  }
  return halves;
}

std::vector<Value> joinPairs(Builder& b, std::span<const Value> parts, unsigned bits) {
  std::vector<Value> pairs;
  for (size_t low = 0; low < parts.size(); low += 2) {
    const Value high = low + 1 < parts.size() ? parts[low + 1] : b.b32(0);
    pairs.push_back(bits == 32 ? b.join(parts[low], high) : b.bitOr(parts[low], b.shl(high, bits)));
  }
  return pairs;
}

uint64_t largestOf(const DataType& type) { return lowBits(type.bits - (type.isSigned() ? 1 : 0)); }

}  // namespace

Value field(Builder& b, Value value, unsigned start, unsigned width, bool isSigned) {
  const unsigned total = ir::bitWidth(value.type);
  const unsigned above = total - start - width;
  if (width == total) return value;
  if (isSigned) return b.shrS(above == 0 ? value : b.shl(value, above), total - width);
  if (start != 0) value = b.shrU(value, start);
  return above == 0 ? value : b.bitAnd(value, lowBits(width));
}

Value withField(Builder& b, Value into, unsigned start, unsigned width, Value value) {
  const uint64_t mask = lowBits(width) << start;
  const Value placed = b.bitAnd(start == 0 ? value : b.shl(value, start), mask);
  return b.bitOr(b.bitAnd(into, ~mask), placed);
}

Value resize(Builder& b, Value value, ir::Type to, bool isSigned) {
  if (value.type == to) return value;
  if (to == ir::Type::B32) return b.truncate(value);
  return isSigned ? b.signExtend(value) : b.zeroExtend(value);
}

std::vector<Value> regroup(Builder& b, std::span<const Value> parts, unsigned fromBits,
                           unsigned toBits) {
  std::vector<Value> result(parts.begin(), parts.end());
  for (; fromBits > toBits; fromBits /= 2) result = splitInHalves(b, result, fromBits);
  for (; fromBits < toBits; fromBits *= 2) result = joinPairs(b, result, fromBits);
  return result;
}

Value clampTo(Builder& b, Value value, const DataType& from, const DataType& to) {
  if (from.isSigned() && (!to.isSigned() || to.bits < from.bits)) {
    value = b.binary(ir::Opcode::MaxS, value, to.isSigned() ? ~largestOf(to) : 0);
  }
  if (largestOf(to) >= largestOf(from)) return value;
  return b.binary(from.isSigned() ? ir::Opcode::MinS : ir::Opcode::MinU, value, largestOf(to));
}

Value saturating(Builder& b, ir::Opcode opcode, Value x, Value y) {
  const Value exact = b.binary(opcode, b.signExtend(x), b.signExtend(y));
  return b.truncate(clampTo(b, exact, integerType(64, true), integerType(32, true)));
}

Value windowOf(Builder& b, ir::Space space) {
  if (space == ir::Space::Argument) return b.special(ir::Special::ArgumentAddress);
  return b.b64(space == ir::Space::Shared ? ir::kSharedAperture : ir::kLocalAperture);
}

Value addOffset(Builder& b, Value address, uint64_t offset) {
  if (offset == 0) return address;
  const std::optional<uint64_t> known = b.constantBits(address);
  return known ? b.constant(address.type, *known + offset) : b.add(address, offset);
}

Value roundUp(Builder& b, Value value, uint64_t alignment) {
  return b.bitAnd(b.add(value, alignment - 1), ~(alignment - 1));
}

Value negate(Builder& b, Value value) { return b.sub(b.constant(value.type, 0), value); }

Value oneIf(Builder& b, Value condition, ir::Type type) {
  return b.select(condition, b.constant(type, 1), 0);
}

}  // namespace lockstep::ptx
