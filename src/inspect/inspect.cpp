#include "inspect/inspect.h"

#include <elf.h>

#include <numeric>

#include "inspect/ptx/kernels.h"
#include "support/error.h"
#include "support/installation.h"

namespace lockstep::inspection {

std::vector<size_t> everyKernel(std::span<const std::string> symbols) {
  std::vector<size_t> all(symbols.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

Inspection inspectModule(std::string_view image, const InspectOptions& options,
                         const KernelChoice& choose) {
  if (options.blockThreads > 1024)
    fail("a block has at most 1024 threads, not {}", options.blockThreads);
  if (!image.starts_with(ELFMAG)) return inspectPtx(image, options, choose);
  Inspection result;
  loadPlugin<InspectCodeObject>("inspect", "lockstepInspect")(image, options, choose, result);
  return result;
}

}  // namespace lockstep::inspection
