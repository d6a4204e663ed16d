#include "lockstep/compile.h"

#include "compiler/compiler.h"

namespace lockstep {

Compiled compile(const std::vector<Source>& sources, Emit emit, const CompileOptions& options) {
  return compiler::compile(sources, emit, options, defaultTarget);
}

}  // namespace lockstep
