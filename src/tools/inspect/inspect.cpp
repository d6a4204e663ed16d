#include "lockstep/inspect.h"

#include <numeric>

#include "isa/images/image.h"
#include "support/error.h"
#include "support/kernel_names.h"

namespace lockstep {

Inspection inspect(const std::string& image, const InspectOptions& options) {
  if (options.blockThreads > 1024) {
    fail("a block has at most 1024 threads, not {}", options.blockThreads);
  }
  const isa::Code code = isa::extractCode(image, findTarget(options.target));
  if (code.empty()) {
    fail("'{}' holds only machine code for NVIDIA's GPUs; inspect its PTX", options.name);
  }
  const auto choose = [&](std::span<const std::string> symbols) {
    if (!options.kernel.empty() || symbols.empty()) {
      return std::vector{selectKernel(symbols, options.kernel)};
    }
    std::vector<size_t> all(symbols.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  };
  Inspection result = code.set->inspect(code, options, choose);
  for (InspectedKernel& kernel : result.kernels) {
    kernel.displayName = demangle(kernel.name);
    kernel.dynamicSharedBytes = options.dynamicSharedBytes;
    for (InspectedBlock& block : kernel.basicBlocks) block.function = demangle(block.function);
  }
  return result;
}

}  // namespace lockstep
