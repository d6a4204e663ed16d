// From exported LLVM text to what a GPU runs: llc, the assembler and lld.
#pragma once

#include <string>

#include "compiler/inputs.h"
#include "compiler/session.h"

namespace lockstep::compiler {

/// Makes text, assembly or a module from the optimizer's text. `stem` names the kept files.
std::string generateCode(Session& session, const std::string& text, Emit emit,
                         const std::string& stem);

/// Makes a code object from RDNA3 assembly, with line tables that lead back to it.
std::string assemble(Session& session, const Input& input);

}  // namespace lockstep::compiler
