// The C expressions that a debugger's user types.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lockstep::debug {

struct Expression {
  enum class Form : uint8_t { Name, Number, Unary, Binary, Choice, Member, Index, Cast, Call };

  Form form = Form::Name;
  std::string text;  ///< The name, digits, operator, member, type or function.
  std::vector<Expression> operands = {};
};

/// Fails if it is malformed. Names are looked up only when it is evaluated.
Expression parseExpression(std::string_view text);

}  // namespace lockstep::debug
