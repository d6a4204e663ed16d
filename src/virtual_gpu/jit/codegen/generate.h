#pragma once

#include "virtual_gpu/host/codegen.h"
#include "virtual_gpu/jit/pipeline.h"

namespace llvm {
class Module;
}

namespace lockstep::jit {

/// Adds kLayoutSymbol and each entrySymbol() to the module.
void generate(llvm::Module& module, std::span<const AnalysedFunction> functions,
              const host::Processor& host);

}  // namespace lockstep::jit
