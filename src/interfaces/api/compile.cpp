#include "lockstep/compile.h"

#include "compiler/compiler.h"
#include "interfaces/api/default_target.h"

namespace lockstep {

Compiled compile(const std::vector<Source>& sources, Emit emit, const CompileOptions& options) {
  return compiler::compile(sources, emit, options, api::detectTarget);
}

}  // namespace lockstep
