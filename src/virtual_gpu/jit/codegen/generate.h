#pragma once

#include "virtual_gpu/host/codegen.h"
#include "virtual_gpu/jit/analysis/analysis.h"

namespace llvm {
class Module;
}

namespace lockstep::jit {

/// Adds the symbols kEntrySymbol and kLayoutSymbol to the module.
void generate(llvm::Module& module, const Graph& graph, const Analysis& analysis,
              const host::Processor& host);

}  // namespace lockstep::jit
