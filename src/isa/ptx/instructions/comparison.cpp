// Comparison and selection.
#include "isa/ptx/instructions/comparison.h"

#include <array>

#include "ir/expansions.h"
#include "isa/ptx/instruction_table.h"
#include "isa/ptx/instructions/float_formats.h"
#include "support/bits.h"

namespace lockstep::ptx {
namespace {

constexpr std::string_view kSelectable = "b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64";
constexpr std::string_view kComparable =
    "b16 b32 b64 u16 u32 u64 s16 s32 s64 f16 f16x2 bf16 bf16x2 f32 f64";

Value compareFloats(Builder& b, std::string_view relation, Value x, Value y) {
  // Each of these holds just when its opposite does not.
  constexpr auto kOpposites =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"neu", "eq"},
                                                                    {"ltu", "ge"},
                                                                    {"leu", "gt"},
                                                                    {"gtu", "le"},
                                                                    {"geu", "lt"},
                                                                    {"num", "nan"},
                                                                    {"equ", "ne"}});
  for (const auto& [own, opposite] : kOpposites) {
    if (relation == own) return b.bitNot(compareFloats(b, opposite, x, y));
  }
  if (relation == "eq") return b.binary(Opcode::FEq, x, y);
  if (relation == "nan") return b.binary(Opcode::FUnordered, x, y);
  if (relation == "ne") {
    const Value below = b.binary(Opcode::FLt, x, y);
    return b.bitOr(below, b.binary(Opcode::FLt, y, x));
  }
  if (relation[0] == 'g') std::swap(x, y);
  return b.binary(relation[1] == 't' ? Opcode::FLt : Opcode::FLe, x, y);
}

/// The outcome for each element of operands 1 and 2.
std::vector<Value> compare(Instruction& in, Builder& b, const DataType& type) {
  const std::array x{in.read(1, type)};
  const std::array y{in.read(2, type)};
  if (!type.isFloat()) {
    const std::string_view relation =
        in.require(type.isSigned() ? "eq ne lt le gt ge" : "eq ne lt le gt ge lo ls hi hs");
    return {compareIntegers(b, relation, x[0], y[0], type.isSigned())};
  }
  const std::string_view relation = in.require("eq ne lt le gt ge equ neu ltu leu gtu geu num nan");
  const bool flushes = in.take("ftz");
  const auto prepare = [&](std::span<const Value> whole) {
    std::vector<Value> parts = regroup(b, whole, type.bits, type.elementBits());
    for (Value& part : parts) {
      part = widen(b, flushes ? ir::flushDenormal(b, part, type.number()) : part, type.number());
    }
    return parts;
  };
  std::vector<Value> outcomes = prepare(x);
  const std::vector<Value> others = prepare(y);
  for (size_t part = 0; part < outcomes.size(); ++part) {
    outcomes[part] = compareFloats(b, relation, outcomes[part], others[part]);
  }
  return outcomes;
}

/// Applies .and, .or or .xor with operand 3, if there is one.
void combine(Instruction& in, Builder& b, std::vector<Value>& outcomes) {
  const std::string_view word = in.choose("and or xor");
  if (word.empty()) return;
  const Opcode opcode = word == "and" ? Opcode::And : word == "or" ? Opcode::Or : Opcode::Xor;
  const Value other = in.read(3, kPredicate);
  for (Value& outcome : outcomes) outcome = b.binary(opcode, outcome, other);
}

void setp(Instruction& in, Builder& b) {
  std::vector<Value> outcomes = compare(in, b, in.type(kComparable));
  const auto [first, second] = in.destinations(0);
  if (outcomes.size() == 1 && second.kind != Operand::Kind::Sink) {
    outcomes.push_back(b.bitNot(outcomes.front()));
  }
  combine(in, b, outcomes);
  in.write(first, kPredicate, outcomes.front());
  in.write(second, kPredicate, outcomes.back());
}

void set(Instruction& in, Builder& b) {
  const DataType result = in.type("u16 s16 u32 s32 f16 f16x2 bf16 bf16x2 f32");
  const DataType source = in.type(kComparable);
  if (result.isFloat() ? result.packed != source.packed : source.packed == 2 && result.bits != 32) {
    in.fail("a .{} cannot hold the outcome for a .{}", result.name, source.name);
  }
  std::vector<Value> outcomes = compare(in, b, source);
  combine(in, b, outcomes);
  if (result.isFloat()) in.accept("ftz");
  const unsigned bits = result.bits / source.packed;
  const Value truth = result.isFloat() ? narrow(b, b.real(ir::Type::B32, 1), result.number())
                                       : b.b32(lowBits(bits));
  for (Value& outcome : outcomes) outcome = b.select(outcome, truth, 0);
  in.write(0, result, regroup(b, outcomes, bits, result.bits).front());
}

void choose(Instruction& in, Builder& b, const DataType& type, Value condition) {
  // Only the bits matter, so a narrow signed type needs no extension.
  const DataType plain = type.isSigned() ? integerType(type.bits) : type;
  const Value ifTrue = in.read(1, plain);
  in.write(0, plain, b.select(condition, ifTrue, in.read(2, plain)));
}

void selp(Instruction& in, Builder& b) {
  choose(in, b, in.type(kSelectable), in.read(3, kPredicate));
}

void slct(Instruction& in, Builder& b) {
  const DataType type = in.type(kSelectable);
  const DataType tested = in.type("s32 f32");
  Value value = in.read(3, tested);
  if (tested.isFloat() && in.take("ftz")) value = ir::flushDenormal(b, value, ir::Number::F32);
  choose(in, b, type, b.binary(tested.isFloat() ? Opcode::FLe : Opcode::LeS, b.b32(0), value));
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"setp", setp},
    {"set", set},
    {"selp", selp, Guarding::Select, kChoice},
    {"slct", slct, Guarding::Select, kChoice},
});

}  // namespace

Value compareIntegers(Builder& b, std::string_view relation, Value x, Value y, bool isSigned) {
  if (relation == "eq") return b.eq(x, y);
  if (relation == "ne") return b.ne(x, y);
  if (isAmong(relation, "gt ge hi hs")) std::swap(x, y);
  if (isAmong(relation, "lt gt lo hi")) return isSigned ? b.ltS(x, y) : b.ltU(x, y);
  return isSigned ? b.leS(x, y) : b.leU(x, y);
}

InstructionFamily comparisonInstructions() { return kRows; }

}  // namespace lockstep::ptx
