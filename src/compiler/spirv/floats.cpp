#include "compiler/spirv/floats.h"

#include <fmt/core.h>

namespace lockstep::compiler::spirv {
namespace {

using namespace spv;

const std::map<Op, std::string_view> kComparisons{{OpFOrdEqual, "oeq"},
                                                  {OpFUnordEqual, "ueq"},
                                                  {OpFOrdNotEqual, "one"},
                                                  {OpFUnordNotEqual, "une"},
                                                  {OpFOrdLessThan, "olt"},
                                                  {OpFUnordLessThan, "ult"},
                                                  {OpFOrdGreaterThan, "ogt"},
                                                  {OpFUnordGreaterThan, "ugt"},
                                                  {OpFOrdLessThanEqual, "ole"},
                                                  {OpFUnordLessThanEqual, "ule"},
                                                  {OpFOrdGreaterThanEqual, "oge"},
                                                  {OpFUnordGreaterThanEqual, "uge"}};

/// The device library numbers its rounding modes as SPIR-V does.
Scalar directed(Builder& code, std::string_view name, Scalars operands, uint32_t mode) {
  operands.push_back(word(mode));
  return code.call(Kind::F64, fmt::format("__lockstep_directed_{}", name), operands);
}

Scalar withoutSubnormals(Builder& code, const Scalar& x) {
  const double least = x.kind == Kind::F16 ? 0x1p-14 : x.kind == Kind::F32 ? 0x1p-126 : 0x1p-1022;
  const Scalar isTiny = code.compare("olt", code.intrinsic("fabs", {x}), real(x.kind, least));
  return code.select(isTiny, code.intrinsic("copysign", {real(x.kind, 0), x}), x);
}

Scalar flushed(Translation& t, const Scalar& x) {
  return t.floatModes[bitsOf(x.kind)].flushes ? withoutSubnormals(t.code, x) : x;
}

uint32_t roundingTo(Translation& t, Kind kind) {
  return t.module.decoration(t.current->result, DecorationFPRoundingMode)
      .value_or(t.floatModes[bitsOf(kind)].roundsToZero ? FPRoundingModeRTZ : FPRoundingModeRTE);
}

/// Rounds to the nearest, and steps to the neighbour if that lies on the wrong side.
Scalar narrow(Builder& code, const Scalar& x, Kind to, uint32_t mode) {
  Scalar nearest = code.cast("fptrunc", x, to);
  if (mode == FPRoundingModeRTE || x.kind == to) return nearest;
  const Scalar back = code.cast("fpext", nearest, x.kind), bits = code.bitsIn(nearest);
  const Scalar isNegative = code.compare("slt", bits, 0);
  const Scalar upward = mode == FPRoundingModeRTZ
                            ? isNegative
                            : constant(Kind::Bool, mode == FPRoundingModeRTP ? 1 : 0);
  const Scalar isWrong =
      code.select(upward, code.compare("olt", back, x), code.compare("ogt", back, x));
  const Scalar step = code.select(code.compare("eq", upward, isNegative), constant(bits.kind, -1),
                                  constant(bits.kind, 1));
  return code.select(isWrong, code.reinterpret(code.binary("add", bits, step), to), nearest);
}

Scalar fromInteger(Translation& t, const Scalar& x, bool isSigned) {
  Builder& code = t.code;
  const std::string_view conversion = isSigned ? "sitofp" : "uitofp";
  const uint32_t mode = roundingTo(t, t.resultKind());
  if (mode == FPRoundingModeRTE) return code.cast(conversion, x, t.resultKind());
  // A double holds each half exactly.
  const Scalar all = code.resize(x, Kind::I64, isSigned), low = code.binary("and", all, UINT32_MAX);
  const Scalars halves{code.cast(conversion, code.binary("sub", all, low), Kind::F64),
                       code.cast("uitofp", low, Kind::F64)};
  return narrow(code, directed(code, "add", halves, mode), t.resultKind(), mode);
}

/// A matrix's leaves come column by column. A vector on the left is one row.
Scalars multiply(Translation& t, size_t inner) {
  const Reals left = realsOf(t, t.operand(0).leaves), right = realsOf(t, t.operand(1).leaves);
  const size_t rows = left.size() / std::max<size_t>(inner, 1);
  Scalars leaves;
  for (size_t at = 0; rows != 0 && at < t.resultType().leaves; ++at) {
    Reals row, column;
    for (size_t k = 0; k < inner; ++k) {
      row.push_back(left.at(k * rows + at % rows));
      column.push_back(right.at(at / rows * inner + k));
    }
    leaves.push_back(dot(row, column));
  }
  return leaves;
}

}  // namespace

Real Real::arithmetic(std::string_view name, Scalars operands) const {
  Translation& t = *t_;
  Builder& code = t.code;
  for (Scalar& operand : operands) operand = flushed(t, operand);
  Scalar result;
  if (t.floatModes[bitsOf(kind())].roundsToZero) {
    for (Scalar& operand : operands) operand = code.cast("fpext", operand, Kind::F64);
    if (name == "sub") operands[1] = code.value(Kind::F64, "fneg " + operands[1].typed());
    result = narrow(code, directed(code, name == "sub" ? "add" : name, operands, FPRoundingModeRTZ),
                    kind(), FPRoundingModeRTZ);
  } else if (name == "fma") {
    result = code.intrinsic(name, operands);
  } else {
    const bool contracts = name != "div" && !t.module.newer.forbidsContraction &&
                           !t.module.decoration(t.current->result, DecorationNoContraction);
    result = code.binary(fmt::format("f{}{}", name, contracts ? " contract" : ""), operands[0],
                         operands[1]);
  }
  return {t, flushed(t, result)};
}

Real Real::operator-() const {
  return {*t_, t_->code.value(kind(), "fneg " + flushed(*t_, value_).typed())};
}

Real Real::apply(std::string_view name) const {
  return {*t_, flushed(*t_, t_->code.intrinsic(name, {flushed(*t_, value_)}))};
}

Real Real::apply(std::string_view name, const Real& other) const {
  return {*t_, flushed(*t_, t_->code.intrinsic(name, {flushed(*t_, value_), flushed(*t_, other)}))};
}

Scalar Real::is(std::string_view predicate, const Real& other) const {
  const Scalar left = flushed(*t_, value_);
  return t_->code.compare(predicate, left, flushed(*t_, other));
}

Real Real::unless(const Scalar& condition, const Real& instead) const {
  return {*t_, t_->code.select(condition, instead, value_)};
}

Real Real::convert(Kind to) const {
  const Scalar x = flushed(*t_, value_);
  if (bitsOf(to) >= bitsOf(kind())) return {*t_, t_->code.cast("fpext", x, to)};
  return {*t_, flushed(*t_, narrow(t_->code, x, to, roundingTo(*t_, to)))};
}

Reals realsOf(Translation& t, const Scalars& leaves) {
  Reals reals;
  for (const Scalar& leaf : leaves) reals.emplace_back(t, leaf);
  return reals;
}

Real dot(const Reals& a, const Reals& b) {
  Real sum = a.at(0) * b.at(0);
  for (size_t at = 1; at < a.size(); ++at) sum = sum + a[at] * b.at(at);
  return sum;
}

Scalar toInteger(Builder& code, const Scalar& x, Kind to, bool isSigned) {
  // GPUs convert to 32 bits, and cut the result.
  const Kind whole = to == Kind::I64 ? to : Kind::I32;
  const Scalar converted = code.cast(isSigned ? "fptosi" : "fptoui", x, whole);
  return code.resize(code.value(whole, "freeze " + converted.typed()), to);
}

bool translateFloat(Translation& t) {
  Builder& code = t.code;
  const Op op = t.current->op;
  const auto each = [&](size_t count, const auto& leaf) {
    return t.defineEach(0, count, [&](const Scalars& x) -> Scalar { return leaf(realsOf(t, x)); });
  };
  using In = const Reals&;
  if (kComparisons.contains(op))
    return each(2, [&](In x) { return x[0].is(kComparisons.at(op), x[1]); });
  switch (op) {
    case OpFAdd:
      return each(2, [](In x) { return x[0] + x[1]; });
    case OpFSub:
      return each(2, [](In x) { return x[0] - x[1]; });
    case OpMatrixTimesScalar:
      if (!isFloat(t.resultKind()))
        return each(2, [&](In x) { return code.binary("mul", x[0], x[1]); });
      [[fallthrough]];
    case OpFMul:
    case OpVectorTimesScalar:
      return each(2, [](In x) { return x[0] * x[1]; });
    case OpFDiv:
      return each(2, [](In x) { return x[0] / x[1]; });
    case OpFRem:
    case OpFMod:
      return each(2, [&](In x) {
        return x[0] - x[1] * (x[0] / x[1]).apply(op == OpFRem ? "trunc" : "floor");
      });
    case OpFNegate:
      return each(1, [](In x) { return -x[0]; });
    case OpIsNan:
      return each(1, [](In x) { return x[0].is("uno", x[0]); });
    case OpIsInf:
      return each(1, [](In x) { return x[0].apply("fabs").is("oeq", x[0].like(__builtin_inf())); });
    case OpFConvert:
      return each(1, [&](In x) { return x[0].convert(t.resultKind()); });
    case OpQuantizeToF16:
      return each(1, [&](In x) {
        return code.cast("fpext", withoutSubnormals(code, code.cast("fptrunc", x[0], Kind::F16)),
                         x[0].kind());
      });
    case OpConvertFToS:
    case OpConvertFToU:
      return each(1,
                  [&](In x) { return toInteger(code, x[0], t.resultKind(), op == OpConvertFToS); });
    case OpConvertSToF:
    case OpConvertUToF:
      return t.defineEach(
          0, 1, [&](const Scalars& x) { return fromInteger(t, x[0], op == OpConvertSToF); });
    case OpDot:
    case OpVectorTimesMatrix:
    case OpMatrixTimesVector:
    case OpMatrixTimesMatrix:
      return t.define(multiply(t, t.operand(0).type->count));
    case OpOuterProduct:
      return t.define(multiply(t, 1));
    default:
      return false;
  }
}

}  // namespace lockstep::compiler::spirv
