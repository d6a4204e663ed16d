#include "lockstep/inspect.h"

#include <numeric>

#include "api/kernel_names.h"
#include "device/image.h"
#include "device/module.h"
#include "inspect/inspect.h"
#include "support/error.h"

namespace lockstep {

Inspection inspect(const std::string& image, const InspectOptions& options) {
  if (options.blockThreads > 1024) {
    fail("a block has at most 1024 threads, not {}", options.blockThreads);
  }
  const device::Code code = device::extractCode(image, findTarget(options.target));
  if (code.empty()) {
    fail("'{}' holds only machine code for NVIDIA's GPUs; inspect its PTX", options.name);
  }
  const auto choose = [&](std::span<const std::string> symbols) {
    if (!options.kernel.empty() || symbols.empty()) {
      return std::vector{api::selectKernel(symbols, options.kernel)};
    }
    std::vector<size_t> all(symbols.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  };
  Inspection result = code.ptx.empty()
                          ? inspection::inspectCodeObject(code.codeObject, options, choose)
                          : inspection::inspectPtx(code.ptx, options, choose);
  for (InspectedKernel& kernel : result.kernels) {
    kernel.displayName = device::demangle(kernel.name);
    kernel.dynamicSharedBytes = options.dynamicSharedBytes;
    for (InspectedBlock& block : kernel.basicBlocks)
      block.function = device::demangle(block.function);
  }
  return result;
}

}  // namespace lockstep
