#include "interfaces/nvcc/resources.h"

#include <fmt/core.h>

#include "lockstep/inspect.h"
#include "support/elf_image.h"
#include "support/text.h"

namespace lockstep::nvcc {

std::string describeResources(const std::string& module) {
  if (!isElf(module) && !contains(module, ".entry")) return {};
  const Inspection found = inspect(module);
  std::string text;
  for (const InspectedKernel& kernel : found.kernels) {
    const std::string registers =
        kernel.registers ? fmt::format("{} registers", *kernel.registers)
                         : fmt::format("registers unknown ({})", kernel.whyNoRegisters);
    text += fmt::format(
        "lockstep: '{}' for {}: {}, {} bytes of shared memory, {} bytes of local memory",
        kernel.displayName, found.target, registers, kernel.sharedBytes, kernel.scratchBytes);
    if (kernel.spillStoreBytes != 0)
      text += fmt::format(", {} bytes of spill stores", kernel.spillStoreBytes);
    if (kernel.spilledRegisters != 0)
      text += fmt::format(", {} registers spilled", kernel.spilledRegisters);
    text += '\n';
  }
  return text;
}

}  // namespace lockstep::nvcc
