// AMD's code objects. All but recognising one needs LLVM, and so is in the plugin "amdgpu".
// Including this needs no linking.
#pragma once

#include "isa/common/instruction_set.h"
#include "support/elf_image.h"
#include "support/installation.h"

namespace lockstep::amdgpu {

class CodeObjects final : public isa::InstructionSet {
 public:
  using Reader = void(std::string_view, std::string_view, std::unique_ptr<ir::ModuleContents>&);
  using Inspector = void(std::string_view, const InspectOptions&, const isa::KernelChoice&,
                         Inspection&);

  bool recognises(std::string_view file) const override { return isElf(file); }
  bool isText() const override { return false; }

  std::unique_ptr<ir::ModuleContents> read(const isa::Code& code,
                                           std::string_view name) const override {
    std::unique_ptr<ir::ModuleContents> contents;
    loadPlugin<Reader>("amdgpu", "lockstepAmdgpuRead")(code.files.front(), name, contents);
    return contents;
  }

  Inspection inspect(const isa::Code& code, const InspectOptions& options,
                     const isa::KernelChoice& choose) const override {
    Inspection result;
    loadPlugin<Inspector>("amdgpu", "lockstepAmdgpuInspect")(code.files.front(), options, choose,
                                                             result);
    return result;
  }
};

inline const isa::InstructionSet& instructionSet() {
  // Never destroyed, since exit handlers may still load code.
  static const CodeObjects& set = *new CodeObjects;
  return set;
}

}  // namespace lockstep::amdgpu
