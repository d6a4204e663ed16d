#pragma once

namespace llvm {
class Module;
}

namespace lockstep::compiler {

/// The string attribute of a Rust function that never returns.
constexpr const char* kPanicMark = "rust-panic";

/// Makes the branches to such functions cheap. It runs after LLVM's pipeline.
void shapePanicGuards(llvm::Module& module);

}  // namespace lockstep::compiler
