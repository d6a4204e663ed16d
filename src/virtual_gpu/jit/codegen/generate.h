#pragma once

#include "virtual_gpu/jit/analysis/analysis.h"
#include "virtual_gpu/jit/codegen/host.h"

namespace llvm {
class Module;
}

namespace lockstep::jit {

/// Adds the symbols kEntrySymbol and kLayoutSymbol to the module.
void generate(llvm::Module& module, const Graph& graph, const Analysis& analysis, const Host& host);

}  // namespace lockstep::jit
