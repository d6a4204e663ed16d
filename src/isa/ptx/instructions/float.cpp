// Floating-point arithmetic in every format, scalar or in pairs.
#include <array>
#include <cmath>
#include <numbers>

#include "ir/expansions.h"
#include "ir/tensor_map.h"
#include "isa/ptx/instruction_table.h"
#include "isa/ptx/instructions/float_formats.h"
#include "support/bits.h"

namespace lockstep::ptx {
namespace {

using ir::Number;
using ir::Rounding;
using Inputs = std::span<const Value>;

constexpr std::string_view kFloats = "f16 f16x2 bf16 bf16x2 f32 f64";
constexpr std::string_view kArithmeticTypes = "f16 f16x2 bf16 bf16x2 f32 f32x2 f64";

uint64_t signBit(const DataType& type) { return uint64_t{1} << (type.elementBits() - 1); }

void flush(Builder& b, std::vector<Value>& values, const DataType& type) {
  for (Value& value : values) value = ir::flushDenormal(b, value, type.number());
}

/// Flushing costs more than the arithmetic, and fast-math code asks for it at every step.
bool mayBeDenormal(Instruction& in, const Operand& source, const DataType& type) {
  if (type.name != "f32") return true;
  if (source.kind == Operand::Kind::Constant) {
    return std::fpclassify(static_cast<float>(source.constant.toDouble())) == FP_SUBNORMAL;
  }
  return source.kind != Operand::Kind::Register || source.constant.bits != 0 ||
         !in.lifter().flushedRegisters().contains(source.index);
}

/// From the PTX manual's notes on each instruction.
std::string_view errorBoundOf(const Instruction& in, Number format) {
  const std::string_view name = in.name();
  if (format == Number::F64) return in.has("ftz") ? "20 bits of the fraction" : "not documented";
  if (format == Number::F16) return name == "ex2" ? "2^-9.9 relative" : "2^-10.987 absolute";
  if (format == Number::BF16) return name == "ex2" ? "2^-7 relative" : "2^-8 absolute";
  if (name == "rcp") return "1 ULP";
  if (name == "div" || name == "ex2") return "2 ULP";
  if (name == "sqrt") return "2^-23 relative";
  if (name == "rsqrt") return "2^-22.9 relative";
  if (name == "sin" || name == "cos") return "2^-20.5 absolute within 2 pi";
  return name == "lg2" ? "2^-22 relative, or absolute from 0.5 to 2" : "2^-11 relative";
}

/// Writes `compute` of the `count` operands after the destination, element by element. It sees to
/// .ftz, on the inputs and on the result.
template <class Compute>
void elementwise(Instruction& in, Builder& b, const DataType& type, unsigned count,
                 Compute compute) {
  if (in.has("approx") || in.has("full")) in.facts().errorBound = errorBoundOf(in, type.number());
  const bool flushes = in.take("ftz");
  std::vector<std::vector<Value>> inputs(type.packed);
  for (unsigned index = 1; index <= count; ++index) {
    const std::array whole{in.read(index, type)};
    std::vector<Value> parts = regroup(b, whole, type.bits, type.elementBits());
    if (flushes && mayBeDenormal(in, in.operand(index), type)) flush(b, parts, type);
    for (unsigned part = 0; part < type.packed; ++part) inputs[part].push_back(parts[part]);
  }
  std::vector<Value> results;
  results.reserve(type.packed);
  for (const std::vector<Value>& x : inputs) results.push_back(compute(Inputs(x)));
  if (flushes) flush(b, results, type);
  in.write(0, type, regroup(b, results, type.elementBits(), type.bits).front());
  const Operand& written = in.operand(0);
  if (flushes && type.name == "f32" && !in.statement().guard &&
      written.kind == Operand::Kind::Register) {
    in.lifter().flushedRegisters().insert(written.index);
  }
}

/// All but the last source are halves.
void mixedArithmetic(Instruction& in, Builder& b, Opcode opcode) {
  const DataType half = in.type("f16 bf16");
  const Rounding rounding = in.rounding().value_or(Rounding::NearestEven);
  const auto source = [&](size_t index) { return widen(b, in.read(index, half), half.number()); };
  const Value result = opcode == Opcode::FFma
                           ? b.pure(opcode, {source(1), source(2), in.read(3, kF32)}, rounding)
                           : b.pure(opcode, {source(1), in.read(2, kF32)}, rounding);
  in.write(0, kF32, in.take("sat") ? ir::saturate(b, result) : result);
}

template <Opcode kOpcode>
void arithmetic(Instruction& in, Builder& b) {
  const DataType type = in.type(kArithmeticTypes);
  if (kOpcode != Opcode::FMul && type.name == "f32" && (in.has("f16") || in.has("bf16")))
    return mixedArithmetic(in, b, kOpcode);
  const Number format = type.number();
  const Rounding rounding = in.rounding().value_or(Rounding::NearestEven);
  const bool saturates = format != Number::F64 && in.take("sat");
  const bool rectifies = isNarrow(format) && kOpcode == Opcode::FFma && in.take("relu");
  const bool skipsFill = isNarrow(format) && kOpcode == Opcode::FFma && in.take("oob");
  const auto apply = [&](std::initializer_list<Value> operands) {
    return isNarrow(format) ? ir::narrowArithmetic(b, kOpcode, format, operands, rounding)
                            : b.pure(kOpcode, operands, rounding);
  };
  elementwise(in, b, type, kOpcode == Opcode::FFma ? 3 : 2, [&](Inputs x) {
    Value result = kOpcode == Opcode::FFma ? apply({x[0], x[1], x[2]}) : apply({x[0], x[1]});
    if (skipsFill)
      result = b.select(
          b.bitOr(b.eq(x[0], ir::TensorMap::kFillNan), b.eq(x[1], ir::TensorMap::kFillNan)), 0,
          result);
    if (!saturates && !rectifies) return result;
    const Value wide = widen(b, result, format);
    return narrow(b, saturates ? ir::saturate(b, wide) : relu(b, wide), format);
  });
}

Value times(Builder& b, Value x, double factor) {
  return b.binary(Opcode::FMul, x, b.real(x.type, factor));
}

/// The approximate forms are computed exactly, which is within their bounds.
Rounding roundingOrApproximation(Instruction& in, std::string_view approximations) {
  if (const std::optional<Rounding> rounding = in.rounding()) return *rounding;
  in.require(approximations);
  return Rounding::NearestEven;
}

void div(Instruction& in, Builder& b) {
  const DataType type = in.type("f32 f64");
  // This form multiplies by a reciprocal, which is zero where it would be a denormal.
  const bool losesHugeDivisors = type.bits == 32 && in.has("approx");
  const Rounding rounding = roundingOrApproximation(in, "approx full rn");
  elementwise(in, b, type, 2, [&](Inputs x) {
    Value divisor = x[1];
    if (losesHugeDivisors) {
      const Value size = b.pure(Opcode::FAbs, {divisor});
      const Value isHuge = b.binary(Opcode::FLt, b.real(size.type, 0x1p126), size);
      divisor = b.select(isHuge, times(b, divisor, 4), divisor);
    }
    return b.pure(Opcode::FDiv, {x[0], divisor}, rounding);
  });
}

void sqrt(Instruction& in, Builder& b) {
  const DataType type = in.type("f32 f64");
  const Rounding rounding = roundingOrApproximation(in, "approx rn");
  elementwise(in, b, type, 1, [&](Inputs x) { return b.pure(Opcode::FSqrt, {x[0]}, rounding); });
}

void reciprocal(Instruction& in, Builder& b) {
  constexpr uint64_t kHighWord = ~lowBits(32);
  constexpr uint64_t kCoarseNan = 0x7fffffff00000000;
  const DataType type = in.type("f32 f64");
  // The .approx.ftz.f64 forms work on the high word alone.
  const bool coarse = type.bits == 64 && in.has("approx") && in.has("ftz");
  const Rounding rounding = roundingOrApproximation(in, "approx rn");
  elementwise(in, b, type, 1, [&](Inputs x) {
    Value divisor = coarse ? b.bitAnd(x[0], kHighWord) : x[0];
    if (in.name() == "rsqrt") divisor = b.pure(Opcode::FSqrt, {divisor});
    const Value result = b.pure(Opcode::FDiv, {b.real(divisor.type, 1), divisor}, rounding);
    return coarse ? b.select(isNan(b, result), kCoarseNan, b.bitAnd(result, kHighWord)) : result;
  });
}

Value sine(Builder& b, Value x) {
  // So small an angle is its own sine, and would lose bits as a number of turns.
  const Value tiny = b.binary(Opcode::FLt, b.pure(Opcode::FAbs, {x}), b.real(x.type, 0x1p-12));
  return b.select(tiny, x, ir::approximateSinTurns(b, times(b, x, std::numbers::inv_pi / 2)));
}
Value cosine(Builder& b, Value x) {
  return ir::approximateCosTurns(b, times(b, x, std::numbers::inv_pi / 2));
}

Value hyperbolicTangent(Builder& b, Value x) {
  const auto real = [&](double value) { return b.real(ir::Type::B32, value); };
  const Value size = b.pure(Opcode::FAbs, {x});
  const Value decay = ir::approximateExp2(b, times(b, size, -2 * std::numbers::log2e));
  const Value numerator = b.binary(Opcode::FSub, real(1), decay);
  const Value quotient = b.binary(Opcode::FDiv, numerator, b.binary(Opcode::FAdd, decay, real(1)));
  // Near zero the numerator cancels, and the series is short.
  const Value square = b.binary(Opcode::FMul, x, x);
  Value series = real(-17.0 / 315);
  for (const double term : {2.0 / 15, -1.0 / 3, 1.0})
    series = b.pure(Opcode::FFma, {series, square, real(term)});
  const Value far = b.bitOr(quotient, b.bitAnd(x, signBit(kF32)));
  return b.select(b.binary(Opcode::FLe, real(0.25), size), far, b.binary(Opcode::FMul, x, series));
}

template <Value (*kFunction)(Builder&, Value)>
void approximate(Instruction& in, Builder& b) {
  const DataType type =
      in.type(isAmong(in.name(), "ex2 tanh") ? "f16 f16x2 bf16 bf16x2 f32" : "f32");
  in.require("approx");
  elementwise(in, b, type, 1, [&](Inputs x) {
    return narrow(b, kFunction(b, widen(b, x[0], type.number())), type.number());
  });
}

void absOrNeg(Instruction& in, Builder& b) {
  const DataType type = in.type(kFloats);
  const bool negates = in.name() == "neg";
  elementwise(in, b, type, 1, [&](Inputs x) {
    if (!isNarrow(type.number())) return b.pure(negates ? Opcode::FNeg : Opcode::FAbs, {x[0]});
    return negates ? b.bitXor(x[0], signBit(type)) : b.bitAnd(x[0], signBit(type) - 1);
  });
}

void copysign(Instruction& in, Builder& b) {
  const DataType type = in.type("f32 f64");
  const Value sign = b.bitAnd(in.read(1, type), signBit(type));
  in.write(0, type, b.bitOr(sign, b.bitAnd(in.read(2, type), signBit(type) - 1)));
}

template <Opcode kOpcode>
void minOrMax(Instruction& in, Builder& b) {
  const DataType type = in.type(kFloats);
  const Number format = type.number();
  const bool keepsNan = format != Number::F64 && in.take("NaN");
  const bool ofMagnitudes = format != Number::F64 && in.take("abs");
  const bool xorsSigns = ofMagnitudes && in.take("xorsign");
  const auto pick = [&](Value x, Value y) {
    if (ofMagnitudes) {
      x = b.pure(Opcode::FAbs, {x});
      y = b.pure(Opcode::FAbs, {y});
    }
    const Value result = b.binary(kOpcode, x, y);
    return keepsNan ? b.select(b.binary(Opcode::FUnordered, x, y), ir::CanonicalNans().f32, result)
                    : result;
  };
  const unsigned count = format == Number::F32 && in.operandCount() == 4 && !xorsSigns ? 3 : 2;
  elementwise(in, b, type, count, [&](Inputs inputs) {
    const Value x = widen(b, inputs[0], format);
    const Value y = widen(b, inputs[1], format);
    const Value wide = count == 3 ? pick(pick(x, y), inputs[2]) : pick(x, y);
    const Value result = narrow(b, wide, format);
    if (!xorsSigns) return result;
    const Value sign = b.bitAnd(b.bitXor(inputs[0], inputs[1]), signBit(type));
    return b.select(isNan(b, wide), result, b.bitOr(result, sign));
  });
}

void testp(Instruction& in, Builder& b) {
  const DataType type = in.type("f32 f64");
  const std::string_view test = in.require("finite infinite number notanumber normal subnormal");
  const uint64_t smallestNormal = uint64_t{1} << (type.bits == 32 ? 23 : 52);
  const uint64_t infinity = signBit(type) - smallestNormal;
  const Value size = b.pure(Opcode::FAbs, {in.read(1, type)});
  const auto subnormal = [&] { return b.ltU(b.sub(size, 1), smallestNormal - 1); };
  const auto holds = [&] {
    if (test == "infinite") return b.eq(size, infinity);
    if (test == "number") return b.leU(size, infinity);
    if (test == "notanumber") return isNan(b, size);
    if (test == "subnormal") return subnormal();
    const Value finite = b.ltU(size, infinity);
    return test == "finite" ? finite : b.bitXor(finite, subnormal());
  };
  in.write(0, kPredicate, holds());
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"add", arithmetic<Opcode::FAdd>, Guarding::Select, computes(1)},
    {"sub", arithmetic<Opcode::FSub>, Guarding::Select, computes(1)},
    {"mul", arithmetic<Opcode::FMul>, Guarding::Select, computes(1)},
    {"fma mad", arithmetic<Opcode::FFma>, Guarding::Select, computes(2)},
    {"div", div, Guarding::Select, kSpecialFunction},
    {"sqrt", sqrt, Guarding::Select, kSpecialFunction},
    {"rcp rsqrt", reciprocal, Guarding::Select, kSpecialFunction},
    {"sin", approximate<sine>, Guarding::Select, kSpecialFunction},
    {"cos", approximate<cosine>, Guarding::Select, kSpecialFunction},
    {"lg2", approximate<ir::approximateLog2>, Guarding::Select, kSpecialFunction},
    {"ex2", approximate<ir::approximateExp2>, Guarding::Select, kSpecialFunction},
    {"tanh", approximate<hyperbolicTangent>, Guarding::Select, kSpecialFunction},
    {"abs neg", absOrNeg, Guarding::Select, kCarries},
    {"copysign", copysign, Guarding::Select, kCarries},
    {"min", minOrMax<Opcode::FMin>, Guarding::Select, kCarries},
    {"max", minOrMax<Opcode::FMax>, Guarding::Select, kCarries},
    {"testp", testp},
});

}  // namespace

InstructionFamily floatInstructions() { return kRows; }

}  // namespace lockstep::ptx
