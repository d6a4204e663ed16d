// The path of device code: front end, optimizer, back end.
#pragma once

#include <string>
#include <vector>

#include "compiler/inputs.h"
#include "compiler/plugins.h"
#include "compiler/session.h"

namespace lockstep::compiler {

/// Runs the front end of the input's language.
IrModule toLlvm(Session& session, const Input& input);

/// Makes one piece of text, assembly or module from all of `modules`. `stem` names the kept files.
std::string compileModules(Session& session, std::vector<IrModule> modules, Emit emit,
                           const std::string& stem);

/// Makes the host's bitcode reach CUDA's __managed__ variables through the runtime.
std::string redirectManagedVariables(Session& session, const IrModule& host);

/// Turns a .bc input into a .ll one. A child process reads it, since damaged bitcode crashes LLVM.
Input disassembleBitcode(const Input& input);

}  // namespace lockstep::compiler
