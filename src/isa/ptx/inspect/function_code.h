// One PTX function, as the analyses see it.
#pragma once

#include "isa/common/liveness.h"
#include "isa/ptx/syntax.h"

namespace lockstep::isa {

struct FunctionCode {
  explicit FunctionCode(const ptx::Function& function);

  const ptx::Function& function;
  FlowGraph graph;
  std::vector<RegisterUse> uses;
};

/// Notes which branches can diverge and where their lanes meet again, and sets each maskDepth.
/// `live` is by block, and `instructions` are the function's own.
void markDivergence(const ptx::Syntax& syntax, const FunctionCode& code,
                    std::span<const RegisterSet> live,
                    std::span<InspectedInstruction> instructions);

}  // namespace lockstep::isa
