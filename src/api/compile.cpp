#include "lockstep/compile.h"

#include "api/default_target.h"
#include "compiler/compiler.h"

namespace lockstep {

Compiled compile(const std::vector<Source>& sources, Emit emit, const CompileOptions& options) {
  return compiler::compile(sources, emit, options, api::detectTarget);
}

}  // namespace lockstep
