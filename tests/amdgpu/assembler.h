// Makes code objects from assembly, with LLVM's assembler and linker.
#pragma once

#include <memory>
#include <string>

#include "isa/amdgpu/code_module.h"

namespace lockstep::amdgpu {

/// A kernel k(pointer, pointer, pointer), which finds its arguments through s[0:1] and its block's
/// index in s2. In `body`, VCC and EXEC stand for the wave's masks, _MASK for their size, and
/// " | " for a line break.
struct KernelSource {
  std::string body;
  unsigned lanes = 32;
  std::string after = {};       ///< Functions and data.
  std::string directives = {};  ///< For the descriptor.
  std::string hidden = {};      ///< More entries for the metadata's .args.
  std::string metadata = {};    ///< More top-level keys.
};

std::string textOf(const KernelSource& kernel);

/// The file's bytes. Results are kept, so that each engine's test does not assemble again.
const std::string& assemble(const std::string& text, bool link = true);

std::unique_ptr<CodeModule> moduleOf(std::string_view file);

inline std::unique_ptr<CodeModule> moduleOf(const KernelSource& kernel) {
  return moduleOf(assemble(textOf(kernel)));
}

}  // namespace lockstep::amdgpu
