#include "rdna3/code_module.h"
#include "support/installation.h"

LOCKSTEP_PLUGIN_ENTRY void lockstepRdna3Read(std::span<const std::byte> image,
                                             std::string_view name,
                                             std::unique_ptr<lockstep::ir::Module>& module) {
  module = std::make_unique<lockstep::rdna3::CodeModule>(image, name);
}
