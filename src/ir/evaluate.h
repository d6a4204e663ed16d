#pragma once

#include <cstdint>

#include "ir/program.h"

namespace lockstep::ir {

/// An operation of class Pure, without its operands.
struct PureOperation {
  Opcode opcode = Opcode::Add;
  Type type = Type::B32;  ///< Of the last operand for Select, else of the first.
  Rounding rounding = Rounding::NearestEven;
  Number from = Number::F32;
  Number to = Number::F32;

  bool operator==(const PureOperation&) const = default;
};

inline PureOperation pureOperationOf(const Operation& operation) {
  const auto& operands = operation.operands;
  const Value typical = operation.opcode == Opcode::Select ? operands.back() : operands.front();
  return {operation.opcode, typical.type, operation.rounding, operation.from, operation.to};
}

/// The result in one lane: the definition that the engines' SIMD code must match, and their path
/// for rare operations. Operands and result are zero-extended to 64 bits.
uint64_t evaluate(const PureOperation& operation, const CanonicalNans& nans, uint64_t a,
                  uint64_t b = 0, uint64_t c = 0);

}  // namespace lockstep::ir
