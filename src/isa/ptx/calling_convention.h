// How parameters and results travel as the operands of an ir::Opcode::Call. It depends on their
// sizes alone, so that the two sides of an indirect call agree.
#pragma once

#include <compare>
#include <span>
#include <vector>

#include "isa/ptx/syntax.h"

namespace lockstep::ptx {

/// One b64 for eight bytes, which keeps a pointer whole; else as many b32 as it takes.
std::vector<ir::Type> piecesOf(uint64_t bytes);
/// An unsized array travels as its address in the caller's frame.
std::vector<ir::Type> piecesOf(const Formal& formal);
std::vector<ir::Type> piecesOf(std::span<const Formal> formals);

struct CallShape {
  std::vector<ir::Type> parameters;
  std::vector<ir::Type> results;

  auto operator<=>(const CallShape&) const = default;
};

CallShape shapeOf(const Signature& signature);

/// The operands of a call instruction.
struct CallSite {
  std::span<const Operand> results;
  const Operand* callee = nullptr;
  std::span<const Operand> arguments;
  const Signature* signature = nullptr;

  bool isDirect() const { return callee->kind == Operand::Kind::Function; }
};

/// None if the operands are not those of a call.
std::optional<CallSite> callSiteOf(const Syntax& syntax, const Function& caller,
                                   const Statement& call);

}  // namespace lockstep::ptx
