#pragma once

#include "isa/ptx/lexer.h"

namespace lockstep::ptx {

/// Reads and evaluates a constant expression.
Constant parseConstant(Lexer& lexer);

/// An expression that must give an integer.
uint64_t parseInteger(Lexer& lexer);

/// One integer literal of at most `limit`, for where an operator would mean something else.
uint64_t parseLiteral(Lexer& lexer, uint64_t limit);

}  // namespace lockstep::ptx
