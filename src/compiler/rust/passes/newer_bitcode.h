#pragma once

#include <llvm/Support/MemoryBuffer.h>

#include <memory>

namespace lockstep::compiler::rust {

/// The module in a form that our LLVM reads. Unless a newer one wrote it, that is the same bytes.
std::unique_ptr<llvm::MemoryBuffer> readable(llvm::MemoryBufferRef bitcode);

}  // namespace lockstep::compiler::rust
