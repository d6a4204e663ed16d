#include "isa/ptx/instruction_set.h"

#include "isa/ptx/inspect/kernels.h"
#include "isa/ptx/module.h"
#include "support/error.h"

namespace lockstep::ptx {
namespace {

class Ptx final : public isa::InstructionSet {
 public:
  /// PTX has no signature, and its parser says best what is wrong with anything else.
  bool recognises(std::string_view /*file*/) const override { return true; }
  bool isText() const override { return true; }

  std::unique_ptr<ir::ModuleContents> read(const isa::Code& code,
                                           std::string_view name) const override {
    std::vector<std::string> names(code.files.size());
    std::vector<Source> sources;
    for (size_t index = 0; index < names.size(); ++index) {
      names[index] =
          names.size() == 1 ? std::string(name) : fmt::format("{} (part {})", name, index + 1);
      sources.push_back({code.files[index], names[index], code.maxRegisters});
    }
    return linkModules(sources);
  }

  Inspection inspect(const isa::Code& code, const InspectOptions& options,
                     const isa::KernelChoice& choose) const override {
    return isa::inspectPtx(code.files, options, choose);
  }
};

}  // namespace

const isa::InstructionSet& instructionSet() {
  // Never destroyed, since exit handlers may still load code.
  static const Ptx& set = *new Ptx;
  return set;
}

}  // namespace lockstep::ptx
