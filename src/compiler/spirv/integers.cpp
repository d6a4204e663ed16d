// Integers and booleans.
#include "compiler/spirv/integers.h"

#include <fmt/core.h>

#include "compiler/spirv/translation.h"

namespace lockstep::compiler::spirv {
namespace {

using namespace spv;

using Spellings = std::map<Op, std::string_view>;

const Spellings kOperations{{OpIAdd, "add"},       {OpISub, "sub"},     {OpIMul, "mul"},
                            {OpUDiv, "udiv"},      {OpSDiv, "sdiv"},    {OpUMod, "urem"},
                            {OpSRem, "srem"},      {OpBitwiseOr, "or"}, {OpBitwiseXor, "xor"},
                            {OpBitwiseAnd, "and"}, {OpLogicalOr, "or"}, {OpLogicalAnd, "and"}};
const Spellings kShifts{
    {OpShiftLeftLogical, "shl"}, {OpShiftRightLogical, "lshr"}, {OpShiftRightArithmetic, "ashr"}};
const Spellings kComparisons{
    {OpIEqual, "eq"},          {OpINotEqual, "ne"},          {OpLogicalEqual, "eq"},
    {OpLogicalNotEqual, "ne"}, {OpUGreaterThan, "ugt"},      {OpUGreaterThanEqual, "uge"},
    {OpSGreaterThan, "sgt"},   {OpSGreaterThanEqual, "sge"}, {OpULessThan, "ult"},
    {OpULessThanEqual, "ule"}, {OpSLessThan, "slt"},         {OpSLessThanEqual, "sle"}};

/// Too long a shift gives some value in SPIR-V, but would poison LLVM's branches.
Scalar shift(Builder& code, std::string_view how, const Scalar& x, const Scalar& amount) {
  return code.binary(how, x, code.binary("and", code.resize(amount, x.kind), bitsOf(x.kind) - 1));
}

/// With the sign of the divisor.
Scalar modulo(Builder& code, const Scalar& a, const Scalar& b) {
  const Scalar rest = code.binary("srem", a, b);
  const Scalar signsDiffer = code.compare("slt", code.binary("xor", rest, b), 0);
  const Scalar isWrong = code.binary("and", signsDiffer, code.compare("ne", rest, 0));
  return code.select(isWrong, code.binary("add", rest, b), rest);
}

Scalar extractField(Builder& code, const Scalars& x, bool isSigned) {
  const Kind kind = x[0].kind;
  Scalar field = code.binary("and", shift(code, "lshr", x[0], x[1]), lowOnes(code, x[2], kind));
  if (!isSigned) return field;
  const Scalar unused = code.binary("sub", constant(kind, 0), code.resize(x[2], kind));
  return shift(code, "ashr", shift(code, "shl", field, unused), unused);
}

Scalar insertField(Builder& code, const Scalars& x) {
  const Scalar mask = shift(code, "shl", lowOnes(code, x[3], x[0].kind), x[2]);
  const Scalar changes = code.binary("xor", x[0], shift(code, "shl", x[1], x[2]));
  return code.binary("xor", x[0], code.binary("and", changes, mask));
}

Scalar highProduct(Builder& code, const Scalar& a, const Scalar& b, bool isSigned) {
  const unsigned bits = bitsOf(a.kind);
  const auto widen = [&](const Scalar& x) {
    return code
        .value(x.kind, fmt::format("{}ext {} to i{}", isSigned ? 's' : 'z', x.typed(), 2 * bits))
        .text;
  };
  const std::string x = widen(a), y = widen(b);
  const Scalar product = code.value(a.kind, fmt::format("mul i{} {}, {}", 2 * bits, x, y));
  const Scalar high =
      code.value(a.kind, fmt::format("lshr i{} {}, {}", 2 * bits, product.text, bits));
  return code.value(a.kind, fmt::format("trunc i{} {} to i{}", 2 * bits, high.text, bits));
}

/// The results of these are a structure of the usual result, and what did not fit.
Scalars extended(Translation& t) {
  Builder& code = t.code;
  const Op op = t.current->op;
  Scalars lows, highs;
  for (const Scalar& a : t.operand(0).leaves) {
    const Scalar& b = t.operand(1).leaves.at(lows.size());
    lows.push_back(code.binary(op == OpIAddCarry    ? "add"
                               : op == OpISubBorrow ? "sub"
                                                    : "mul",
                               a, b));
    highs.push_back(op == OpIAddCarry    ? code.resize(code.compare("ult", lows.back(), a), a.kind)
                    : op == OpISubBorrow ? code.resize(code.compare("ult", a, b), a.kind)
                                         : highProduct(code, a, b, op == OpSMulExtended));
  }
  lows.insert(lows.end(), highs.begin(), highs.end());
  return lows;
}

Scalar dotProduct(Translation& t, bool firstIsSigned, bool secondIsSigned) {
  Builder& code = t.code;
  const auto components = [&](const Scalars& x) {
    return x.size() == 1 ? code.regroup(x, Kind::I8) : x;
  };
  const Scalars a = components(t.operand(0).leaves), b = components(t.operand(1).leaves);
  Scalar sum = constant(t.resultKind(), 0);
  for (size_t at = 0; at < a.size(); ++at) {
    const Scalar x = code.resize(a[at], sum.kind, firstIsSigned);
    sum = code.binary("add", sum,
                      code.binary("mul", x, code.resize(b.at(at), sum.kind, secondIsSigned)));
  }
  if (t.current->op < OpSDotAccSat) return sum;
  return code.intrinsic(firstIsSigned ? "sadd.sat" : "uadd.sat", {sum, t.scalar(2)});
}

Scalar combineAll(Translation& t, std::string_view operation) {
  Scalar result = t.scalar(0);
  for (const Scalar& leaf : std::span(t.operand(0).leaves).subspan(1))
    result = t.code.binary(operation, result, leaf);
  return result;
}

}  // namespace

Scalar lowestBit(Builder& code, const Scalar& x) {
  const Scalar zeros = code.intrinsic("cttz", {x, constant(Kind::Bool, 0)});
  return code.select(code.compare("eq", x, 0), constant(x.kind, -1), zeros);
}

Scalar highestBit(Builder& code, const Scalar& x) {
  return code.binary("sub", constant(x.kind, bitsOf(x.kind) - 1),
                     code.intrinsic("ctlz", {x, constant(Kind::Bool, 0)}));
}

Scalar lowOnes(Builder& code, const Scalar& count, Kind kind) {
  const Scalar some = code.binary("sub", shift(code, "shl", constant(kind, 1), count), 1);
  return code.select(code.compare("uge", count, bitsOf(kind)), constant(kind, -1), some);
}

bool translateInteger(Translation& t) {
  Builder& code = t.code;
  const Op op = t.current->op;
  const auto each = [&](size_t count, const auto& leaf) { return t.defineEach(0, count, leaf); };
  using In = const Scalars&;
  if (kOperations.contains(op))
    return each(2, [&](In x) { return code.binary(kOperations.at(op), x[0], x[1]); });
  if (kShifts.contains(op))
    return each(2, [&](In x) { return shift(code, kShifts.at(op), x[0], x[1]); });
  if (kComparisons.contains(op))
    return each(2, [&](In x) { return code.compare(kComparisons.at(op), x[0], x[1]); });
  switch (op) {
    case OpSMod:
      return each(2, [&](In x) { return modulo(code, x[0], x[1]); });
    case OpSNegate:
      return each(1, [&](In x) { return code.binary("sub", constant(x[0].kind, 0), x[0]); });
    case OpNot:
    case OpLogicalNot:
      return each(1, [&](In x) { return code.binary("xor", x[0], -1); });
    case OpSConvert:
    case OpUConvert:
    case OpConvertUToPtr:
    case OpConvertPtrToU:
      return each(1, [&](In x) { return code.resize(x[0], t.resultKind(), op == OpSConvert); });
    case OpAny:
    case OpAll:
      return t.define({combineAll(t, op == OpAny ? "or" : "and")});
    case OpBitCount:
      return each(1, [&](In x) { return code.resize(code.intrinsic("ctpop", x), t.resultKind()); });
    case OpBitReverse:
      return each(1, [&](In x) { return code.intrinsic("bitreverse", x); });
    case OpBitFieldSExtract:
    case OpBitFieldUExtract:
      return each(3, [&](In x) { return extractField(code, x, op == OpBitFieldSExtract); });
    case OpBitFieldInsert:
      return each(4, [&](In x) { return insertField(code, x); });
    case OpIAddCarry:
    case OpISubBorrow:
    case OpUMulExtended:
    case OpSMulExtended:
      return t.define(extended(t));
    case OpSDot:
    case OpSDotAccSat:
      return t.define({dotProduct(t, true, true)});
    case OpUDot:
    case OpUDotAccSat:
      return t.define({dotProduct(t, false, false)});
    case OpSUDot:
    case OpSUDotAccSat:
      return t.define({dotProduct(t, true, false)});
    default:
      return false;
  }
}

}  // namespace lockstep::compiler::spirv
