#include "isa/ptx/facts.h"

#include <algorithm>
#include <cmath>

#include "support/text.h"

namespace lockstep::ptx {
namespace {

using Kind = ir::Cost::Kind;
using Role = ir::ResultFacts::Role;

bool has(const Statement& statement, std::string_view choices) {
  return std::ranges::any_of(statement.modifiers,
                             [&](std::string_view word) { return isAmong(word, choices); });
}

uint64_t exponentOf(const DataType& type) {
  if (!type.isFloat() || type.elementBits() < 16 || type.name == "tf32") return 0;
  if (type.number() == ir::Number::F16) return ir::kHalfExponent;
  if (type.number() == ir::Number::BF16) return ir::kBfloatExponent;
  return type.bits == 32 ? ir::kSingleExponent : ir::kDoubleExponent;
}

/// A choice of an infinity or a NaN is one among floats, whatever its type says.
uint64_t exponentOfUnusualConstant(const Statement& statement) {
  for (const Operand& operand : statement.operands) {
    const Constant& constant = operand.constant;
    if (operand.kind != Operand::Kind::Constant || constant.isInteger() ||
        std::isfinite(constant.toDouble()))
      continue;
    return constant.kind == Constant::Kind::Single ? ir::kSingleExponent : ir::kDoubleExponent;
  }
  return 0;
}

void describeArithmetic(const Statement& statement, ir::Facts& facts) {
  std::optional<DataType> resultType;
  bool hasFloats = false;
  for (const std::string_view word : statement.modifiers) {
    const std::optional<DataType> type = findType(word);
    if (!resultType) resultType = type;
    hasFloats |= type && exponentOf(*type) != 0;
  }
  const uint64_t exponent = resultType ? exponentOf(*resultType) : 0;
  ir::Cost& cost = facts.cost;
  if (cost.kind == Kind::Floating && !hasFloats) cost.kind = Kind::Integer;
  cost.precision =
      cost.kind == Kind::Matrix ? ir::Cost::Precision::Matrix : ir::precisionOf(exponent);
  cost.flops *= exponent != 0 ? resultType->packed : 0;
  ir::ResultFacts& result = facts.results[0];
  if (result.role == Role::Computes) result.exponent = exponent;
  if (result.role == Role::Chooses) result.exponent = exponentOfUnusualConstant(statement);
  facts.results[1] = result;
}

void describeAccess(const Statement& statement, ir::Facts& facts) {
  // Parameters are operands on hardware, not accesses.
  if (has(statement, "param param::entry param::func")) facts.cost.kind = Kind::Integer;
  facts.cost.constantLoad = has(statement, "const");
  facts.hints = {
      .deviceScope = has(statement, "cg cv volatile L1::no_allocate") ||
                     (has(statement, "relaxed acquire") && !has(statement, "cta cluster")),
      .streaming = has(statement, "cs lu L1::evict_first L2::evict_first"),
  };
}

}  // namespace

void completeFacts(const Statement& statement, ir::Facts& facts) {
  if (facts.cost.kind <= Kind::Matrix) describeArithmetic(statement, facts);
  if (facts.cost.kind == Kind::Memory) describeAccess(statement, facts);
  if (facts.jumpTable || (facts.cost.kind == Kind::Control && statement.guard))
    facts.cost.branch = ir::Cost::Branch::ByLane;
}

}  // namespace lockstep::ptx
