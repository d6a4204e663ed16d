// Logic, shifts, bit fields and byte permutation.
#include <array>

#include "isa/ptx/instruction_table.h"
#include "support/bits.h"

namespace lockstep::ptx {
namespace {

template <Opcode kOpcode>
void logic(Instruction& in, Builder& b) {
  const DataType type = in.type("pred b16 b32 b64");
  const Value x = in.read(1, type);
  in.write(0, type, kOpcode == Opcode::Not ? b.bitNot(x) : b.binary(kOpcode, x, in.read(2, type)));
}

void cnot(Instruction& in, Builder& b) {
  const DataType type = in.type("b16 b32 b64");
  in.write(0, type, oneIf(b, b.eq(in.read(1, type), 0), type.carrier()));
}

/// The function with that truth table, by Shannon expansion on the first input.
Value fromTruthTable(Builder& b, uint64_t table, std::span<const Value> inputs) {
  if (inputs.empty()) return b.b32(table != 0 ? ~0U : 0);
  const unsigned half = 1U << (inputs.size() - 1);
  const uint64_t whenClear = table & lowBits(half);
  const uint64_t whenSet = table >> half;
  if (whenClear == whenSet) return fromTruthTable(b, whenClear, inputs.subspan(1));
  // Where the input is set, the result differs from its other value by this much.
  const uint64_t change = whenClear ^ whenSet;
  const Value flips = change == lowBits(half)
                          ? inputs.front()
                          : b.bitAnd(inputs.front(), fromTruthTable(b, change, inputs.subspan(1)));
  return whenClear == 0 ? flips : b.bitXor(flips, fromTruthTable(b, whenClear, inputs.subspan(1)));
}

void lop3(Instruction& in, Builder& b) {
  const DataType type = in.type("b32");
  const std::array inputs{in.read(1, type), in.read(2, type), in.read(3, type)};
  const Value result = fromTruthTable(b, in.constant(4) & 0xff, inputs);
  const std::string_view combine = in.choose("and or");
  if (combine.empty()) return in.write(0, type, result);
  const auto [value, predicate] = in.destinations(0);
  const Value other = in.read(5, kPredicate);
  in.write(value, type, result);
  in.write(predicate, kPredicate,
           b.binary(combine == "and" ? Opcode::And : Opcode::Or, b.ne(result, 0), other));
}

/// PTX shifts everything out when the amount is too large, where the IR wraps the amount.
Value clampedShift(Builder& b, Opcode opcode, Value value, Value amount) {
  const unsigned width = ir::bitWidth(value.type);
  const std::optional<uint64_t> known = b.constantBits(amount);
  if (known && *known < width) return b.binary(opcode, value, amount);
  if (opcode == Opcode::ShrS) return b.shrS(value, b.binary(Opcode::MinU, amount, width - 1));
  return b.select(b.ltU(amount, width), b.binary(opcode, value, amount), 0);
}

void shift(Instruction& in, Builder& b) {
  const bool left = in.name() == "shl";
  const DataType type = in.type(left ? "b16 b32 b64" : "b16 b32 b64 u16 u32 u64 s16 s32 s64");
  const Opcode opcode = left ? Opcode::Shl : type.isSigned() ? Opcode::ShrS : Opcode::ShrU;
  const Value value = in.read(1, type);
  in.write(0, type, clampedShift(b, opcode, value, in.read(2, kU32)));
}

/// An amount from 0 to 32 under .clamp, or from 0 to 31 under .wrap.
Value limitedAmount(Builder& b, Value amount, bool clamp) {
  if (const auto known = b.constantBits(amount))
    return b.b32(clamp ? std::min<uint64_t>(*known, 32) : *known & 31);
  return clamp ? b.binary(Opcode::MinU, amount, 32) : b.bitAnd(amount, 31);
}

bool clamps(Instruction& in) { return in.require("clamp wrap") == "clamp"; }

void shf(Instruction& in, Builder& b) {
  const DataType type = in.type("b32");
  const bool left = in.require("l r") == "l";
  const Value low = in.read(1, type);
  const Value high = in.read(2, type);
  const Value amount = limitedAmount(b, in.read(3, kU32), clamps(in));
  const std::optional<uint64_t> known = b.constantBits(amount);
  if (known && *known % 32 != 0) {
    const uint64_t right = left ? 32 - *known : *known;
    const Value fromLow = b.shrU(low, right);
    return in.write(0, type, b.bitOr(fromLow, b.shl(high, 32 - right)));
  }
  const Value both = b.join(low, high);
  in.write(0, type, left ? b.highHalf(b.shl(both, amount)) : b.truncate(b.shrU(both, amount)));
}

template <Opcode kOpcode>
void count(Instruction& in, Builder& b) {
  in.write(0, kU32, resize(b, b.pure(kOpcode, {in.read(1, in.type("b32 b64"))}), ir::Type::B32));
}

void brev(Instruction& in, Builder& b) {
  const DataType type = in.type("b32 b64");
  in.write(0, type, b.pure(Opcode::BitReverse, {in.read(1, type)}));
}

void bfind(Instruction& in, Builder& b) {
  const DataType type = in.type("u32 u64 s32 s64");
  Value x = in.read(1, type);
  if (type.isSigned()) x = b.bitXor(x, b.shrS(x, type.bits - 1));
  const Value zeros = resize(b, b.pure(Opcode::LeadingZeros, {x}), ir::Type::B32);
  in.write(
      0, kU32,
      in.take("shiftamt") ? b.select(b.eq(x, 0), ~0U, zeros) : b.sub(b.b32(type.bits - 1), zeros));
}

/// The position of set bit number `n`, from 0, found by halving. It is junk if there are too few.
Value nthSetBit(Builder& b, Value bits, Value n) {
  Value position = b.b32(0);
  for (unsigned width = 16; width != 0; width /= 2) {
    const Value below =
        b.pure(Opcode::PopCount, {b.bitAnd(b.shrU(bits, position), lowBits(width))});
    const Value beyond = b.leU(below, n);
    position = b.select(beyond, b.add(position, width), position);
    n = b.select(beyond, b.sub(n, below), n);
  }
  return position;
}

void fns(Instruction& in, Builder& b) {
  const DataType type = in.type("b32");
  const Value mask = in.read(1, type);
  const Value base = in.read(2, type);
  const Value offset = in.read(3, type);
  // The bits to search, nearest first. An offset of 0 looks at the base alone.
  const Value down = b.ltS(offset, 0);
  const Value stays = b.eq(offset, 0);
  const Value upward = b.shrU(mask, base);
  const Value downward = b.pure(Opcode::BitReverse, {b.shl(mask, b.sub(b.b32(31), base))});
  const Value bits = b.select(down, downward, b.select(stays, b.bitAnd(upward, 1), upward));
  const Value n = b.select(down, b.bitNot(offset), b.select(stays, 0, b.sub(offset, 1)));
  const Value distance = nthSetBit(b, bits, n);
  const Value position = b.add(base, b.select(down, negate(b, distance), distance));
  const Value found = b.ltU(n, b.pure(Opcode::PopCount, {bits}));
  in.write(0, type, b.select(b.bitAnd(found, b.ltU(base, 32)), position, ~0U));
}

/// A value whose `count` lowest bits are set, for any count.
Value lowMask(Builder& b, ir::Type type, Value count) {
  if (const auto known = b.constantBits(count)) return b.constant(type, lowBits(*known));
  return b.bitNot(clampedShift(b, Opcode::Shl, b.constant(type, ~uint64_t{0}), count));
}

/// The lowest `length` bits of `value`, extended; 0 for a length of 0.
Value extendLowBits(Builder& b, Value value, Value length, bool isSigned) {
  const Value mask = lowMask(b, value.type, length);
  const Value kept = b.bitAnd(value, mask);
  if (!isSigned) return kept;
  const Value sign = b.bitXor(mask, b.shrU(mask, 1));
  return b.sub(b.bitXor(kept, sign), sign);
}

/// The manual reads only the low byte. GPUs do so only for 32 bits (vosen/ptx_tests).
Value readBitCount(Instruction& in, Builder& b, const DataType& type, size_t index) {
  const Value value = in.read(index, kU32);
  if (const std::optional<uint64_t> known = b.constantBits(value))
    return b.b32(type.bits == 64 ? std::min<uint64_t>(*known, 0xff) : *known & 0xff);
  return type.bits == 64 ? b.binary(Opcode::MinU, value, b.b32(0xff)) : b.bitAnd(value, 0xff);
}

void bfe(Instruction& in, Builder& b) {
  const DataType type = in.type("u32 u64 s32 s64");
  const Value value = in.read(1, type);
  const Value start = readBitCount(in, b, type, 2);
  const Value length = readBitCount(in, b, type, 3);
  const auto knownStart = b.constantBits(start);
  const auto knownLength = b.constantBits(length);
  if (knownStart && knownLength && *knownLength != 0 && *knownStart + *knownLength <= type.bits) {
    return in.write(0, type, field(b, value, *knownStart, *knownLength, type.isSigned()));
  }
  const Value shifted =
      clampedShift(b, type.isSigned() ? Opcode::ShrS : Opcode::ShrU, value, start);
  in.write(0, type, extendLowBits(b, shifted, length, type.isSigned()));
}

void bfi(Instruction& in, Builder& b) {
  const DataType type = in.type("b32 b64");
  const Value value = in.read(1, type);
  const Value into = in.read(2, type);
  const Value start = readBitCount(in, b, type, 3);
  const Value mask =
      clampedShift(b, Opcode::Shl, lowMask(b, value.type, readBitCount(in, b, type, 4)), start);
  const Value placed = b.bitAnd(b.shl(value, start), mask);
  in.write(0, type, b.bitOr(b.bitAnd(into, b.bitNot(mask)), placed));
}

void szext(Instruction& in, Builder& b) {
  const DataType type = in.type("u32 s32");
  const Value length = limitedAmount(b, in.read(2, kU32), clamps(in));
  in.write(0, type, extendLowBits(b, in.read(1, type), length, type.isSigned()));
}

void bmsk(Instruction& in, Builder& b) {
  const DataType type = in.type("b32");
  const bool clamp = clamps(in);
  const Value start = limitedAmount(b, in.read(1, type), clamp);
  const Value length = limitedAmount(b, in.read(2, type), clamp);
  in.write(0, type, clampedShift(b, Opcode::Shl, lowMask(b, ir::Type::B32, length), start));
}

/// The generic selectors that a mode stands for: 16 bits for each value of c[1:0], lowest first.
uint64_t selectorsOfMode(std::string_view mode) {
  if (mode == "f4e") return 0x6543'5432'4321'3210;
  if (mode == "b4e") return 0x0123'7012'6701'5670;
  if (mode == "rc8") return 0x3333'2222'1111'0000;
  if (mode == "ecl") return 0x3333'3222'3211'3210;
  if (mode == "ecr") return 0x3210'2210'1110'0000;
  return 0x3232'1010'3232'1010;
}

Value pickKnownByte(Builder& b, Value low, Value high, uint64_t selector) {
  const Value word = (selector & 4) != 0 ? high : low;
  const unsigned start = 8 * (selector & 3);
  if ((selector & 8) == 0) return field(b, word, start, 8);
  return b.bitAnd(field(b, word, start + 7, 1, true), 0xff);
}

Value pickByte(Builder& b, Value low, Value high, Value selector) {
  const Value word = b.select(b.ne(b.bitAnd(selector, 4), 0), high, low);
  const Value byte = b.shrU(word, b.shl(selector, 3));
  const Value replicates = b.ne(b.bitAnd(selector, 8), 0);
  return b.bitAnd(b.select(replicates, field(b, byte, 7, 1, true), byte), 0xff);
}

void prmt(Instruction& in, Builder& b) {
  const DataType type = in.type("b32");
  const Value low = in.read(1, type);
  const Value high = in.read(2, type);
  Value selectors = in.read(3, type);
  if (const std::string_view mode = in.choose("f4e b4e rc8 ecl ecr rc16"); !mode.empty()) {
    const Value start = b.shl(selectors, 4);
    selectors = b.truncate(b.shrU(b.b64(selectorsOfMode(mode)), start));
  }
  const std::optional<uint64_t> known = b.constantBits(selectors);
  std::array<Value, 4> bytes;
  for (unsigned byte = 0; byte < bytes.size(); ++byte) {
    bytes[byte] = known ? pickKnownByte(b, low, high, *known >> 4 * byte)
                        : pickByte(b, low, high, b.shrU(selectors, 4 * byte));
  }
  in.write(0, type, regroup(b, bytes, 8, 32).front());
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"and", logic<Opcode::And>},
    {"or", logic<Opcode::Or>},
    {"xor", logic<Opcode::Xor>, Guarding::Select, kCarries},
    {"not", logic<Opcode::Not>},
    {"cnot", cnot},
    {"lop3", lop3},
    {"shl shr", shift},
    {"shf", shf},
    {"popc", count<Opcode::PopCount>},
    {"clz", count<Opcode::LeadingZeros>},
    {"brev", brev},
    {"bfind", bfind},
    {"fns", fns},
    {"bfe", bfe},
    {"bfi", bfi},
    {"szext", szext},
    {"bmsk", bmsk},
    {"prmt", prmt},
});

}  // namespace

InstructionFamily bitInstructions() { return kRows; }

}  // namespace lockstep::ptx
