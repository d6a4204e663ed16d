#pragma once

#include <functional>
#include <optional>
#include "ir/evaluate.h"
#include "ir/program.h"

namespace lockstep::ir {

/// Fails, naming the operation and its origin, if the program breaks a rule of the IR.
void verify(const Program& program);

/// With LOCKSTEP_VERIFY set, as it is in all tests, runs `check` and aborts if that fails. An error
/// would only make the JIT decline.
void verifyIfAsked(std::string_view pass, const std::function<void()>& check);

struct Signature {
  std::vector<Type> operands;
  Type result = Type::B32;
};

/// None if the operation does not exist for its types.
std::optional<Signature> signatureOf(const PureOperation& operation);

}  // namespace lockstep::ir
