#pragma once

#include "jit/analysis/analysis.h"
#include "jit/codegen/host.h"

namespace llvm {
class Module;
}

namespace lockstep::jit {

/// Adds the symbols kEntrySymbol and kLayoutSymbol to the module.
void generate(llvm::Module& module, const Graph& graph, const Analysis& analysis, const Host& host);

}  // namespace lockstep::jit
