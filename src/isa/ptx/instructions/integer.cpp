// Integer arithmetic, with and without carries.
#include <array>

#include "isa/ptx/instruction_table.h"
#include "support/bits.h"

namespace lockstep::ptx {
namespace {

constexpr std::string_view kIntegers = "u16 u32 u64 s16 s32 s64";
constexpr std::string_view kIntegersAndPairs = "u16 u32 u64 s16 s32 s64 u16x2 s16x2";

/// Writes `compute` of operands 1 and 2, half by half for a pair.
template <class Compute>
void elementwise(Instruction& in, Builder& b, const DataType& type, Compute compute) {
  const Value x = in.read(1, type);
  const Value y = in.read(2, type);
  if (type.packed == 1) return in.write(0, type, compute(x, y));
  const auto half = [&](unsigned start) {
    return compute(field(b, x, start, 16, type.isSigned()),
                   field(b, y, start, 16, type.isSigned()));
  };
  const Value low = half(0);
  in.write(0, type, withField(b, low, 16, 16, half(16)));
}

/// x + y or x - y, through the carry flag as the mnemonic's final c and the .cc modifier ask.
/// The manual calls a subtraction's flag a borrow, but ptxas adds ~y and a carry of 1, so one that
/// borrows clears the flag. That shows only where one chain mixes additions and subtractions.
Value withCarry(Instruction& in, Builder& b, Opcode opcode, Value x, Value y) {
  const bool carriesIn = in.name().ends_with('c');
  const bool carriesOut = in.take("cc");
  if (!carriesIn && !carriesOut) return b.binary(opcode, x, y);
  const ir::Variable flag = in.lifter().carryFlag();
  if (!carriesIn) {
    const Value result = b.binary(opcode, x, y);
    in.writeVariable(flag, opcode == Opcode::Add ? b.ltU(result, x) : b.leU(y, x));
    return result;
  }
  const Value partial = b.add(x, opcode == Opcode::Add ? y : b.bitNot(y));
  const Value result = b.add(partial, oneIf(b, b.get(flag), x.type));
  if (carriesOut) in.writeVariable(flag, b.bitOr(b.ltU(partial, x), b.ltU(result, partial)));
  return result;
}

/// The last step of add, sub and mad.
Value accumulate(Instruction& in, Builder& b, const DataType& type, Opcode opcode, Value x,
                 Value y) {
  if (type.name == "s32" && !in.name().ends_with('c') && in.take("sat"))
    return saturating(b, opcode, x, y);
  return type.elementBits() >= 32 ? withCarry(in, b, opcode, x, y) : b.binary(opcode, x, y);
}

void addOrSubtract(Instruction& in, Builder& b) {
  const DataType type = in.type(in.name() == "add"   ? kIntegersAndPairs
                                : in.name() == "sub" ? kIntegers
                                                     : "u32 u64 s32 s64");
  const Opcode opcode = in.name().starts_with("add") ? Opcode::Add : Opcode::Sub;
  elementwise(in, b, type, [&](Value x, Value y) { return accumulate(in, b, type, opcode, x, y); });
}

struct Product {
  Value value;
  DataType type;
};

Product product(Instruction& in, Builder& b) {
  const DataType type = in.type(kIntegers);
  const std::string_view mode = in.require(type.bits == 64 ? "lo hi" : "lo hi wide");
  const Value x = in.read(1, type);
  const Value y = in.read(2, type);
  if (mode == "lo") return {b.mul(x, y), type};
  if (mode == "wide") {
    const DataType wide = integerType(2 * type.bits, type.isSigned());
    const auto widen = [&](Value value) {
      const auto known = b.constantBits(value);
      if (!known || type.bits != 32) return resize(b, value, wide.carrier(), type.isSigned());
      return b.b64(type.isSigned() ? signExtend(*known, 32) : *known);
    };
    const Value wideX = widen(x);
    return {b.mul(wideX, widen(y)), wide};
  }
  if (type.bits == 16) return {b.shrU(b.mul(x, y), 16), type};
  return {b.binary(type.isSigned() ? Opcode::MulHighS : Opcode::MulHighU, x, y), type};
}

Product product24(Instruction& in, Builder& b) {
  const DataType type = in.type("u32 s32");
  const bool isSigned = type.isSigned();
  const Value x = field(b, in.read(1, type), 0, 24, isSigned);
  const Value y = field(b, in.read(2, type), 0, 24, isSigned);
  if (in.require("lo hi") == "lo") return {b.mul(x, y), type};
  const Value wideX = resize(b, x, ir::Type::B64, isSigned);
  return {b.truncate(b.shrU(b.mul(wideX, resize(b, y, ir::Type::B64, isSigned)), 16)), type};
}

template <Product (*kMultiply)(Instruction&, Builder&)>
void mul(Instruction& in, Builder& b) {
  const auto [value, type] = kMultiply(in, b);
  in.write(0, type, value);
}

template <Product (*kMultiply)(Instruction&, Builder&)>
void mad(Instruction& in, Builder& b) {
  const auto [value, type] = kMultiply(in, b);
  in.write(0, type, accumulate(in, b, type, Opcode::Add, value, in.read(3, type)));
}

void sad(Instruction& in, Builder& b) {
  const DataType type = in.type(kIntegers);
  const Value x = in.read(1, type);
  const Value y = in.read(2, type);
  const Value below = type.isSigned() ? b.ltS(x, y) : b.ltU(x, y);
  const Value difference = b.sub(x, y);
  in.write(0, type, b.add(b.select(below, negate(b, difference), difference), in.read(3, type)));
}

template <Opcode kSigned, Opcode kUnsigned>
void divide(Instruction& in, Builder& b) {
  const DataType type = in.type(kIntegers);
  elementwise(in, b, type, [&](Value x, Value y) {
    return b.binary(type.isSigned() ? kSigned : kUnsigned, x, y);
  });
}

template <Opcode kSigned, Opcode kUnsigned>
void minOrMax(Instruction& in, Builder& b) {
  const DataType type = in.type(kIntegersAndPairs);
  const bool relu = isAmong(type.name, "s32 s16x2") && in.take("relu");
  elementwise(in, b, type, [&](Value x, Value y) {
    const Value result = b.binary(type.isSigned() ? kSigned : kUnsigned, x, y);
    return relu ? b.binary(Opcode::MaxS, result, 0) : result;
  });
}

void absOrNeg(Instruction& in, Builder& b) {
  const DataType type = in.type("s16 s32 s64");
  const Value x = in.read(1, type);
  const Value negated = negate(b, x);
  in.write(0, type, in.name() == "neg" ? negated : b.binary(Opcode::MaxS, x, negated));
}

void dotProduct(Instruction& in, Builder& b) {
  const unsigned count = in.name() == "dp4a" ? 4 : 2;
  const unsigned firstByte = count == 2 && in.require("lo hi") == "hi" ? 2 : 0;
  const bool xSigned = in.type("u32 s32").isSigned();
  const bool ySigned = in.type("u32 s32").isSigned();
  const Value x = in.read(1, kU32);
  const Value y = in.read(2, kU32);
  Value sum = in.read(3, kU32);
  for (unsigned index = 0; index < count; ++index) {
    const Value part = field(b, x, index * 32 / count, 32 / count, xSigned);
    sum = b.add(sum, b.mul(part, field(b, y, 8 * (firstByte + index), 8, ySigned)));
  }
  in.write(0, kU32, sum);
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"add addc sub subc", addOrSubtract},
    {"mul", mul<product>},
    {"mul24", mul<product24>},
    {"mad madc", mad<product>},
    {"mad24", mad<product24>},
    {"sad", sad},
    {"div", divide<Opcode::DivS, Opcode::DivU>},
    {"rem", divide<Opcode::RemS, Opcode::RemU>},
    {"min", minOrMax<Opcode::MinS, Opcode::MinU>, Guarding::Select, kCarries},
    {"max", minOrMax<Opcode::MaxS, Opcode::MaxU>, Guarding::Select, kCarries},
    {"abs neg", absOrNeg, Guarding::Select, kCarries},
    {"dp4a dp2a", dotProduct},
});

}  // namespace

InstructionFamily integerInstructions() { return kRows; }

}  // namespace lockstep::ptx
