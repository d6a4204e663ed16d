#include <algorithm>

#include "interfaces/api/backend.h"
#include "support/error.h"
#include "support/kernel_names.h"
#include "support/text.h"
#include "virtual_gpu/device/launch/request.h"

namespace lockstep {
namespace {

void checkArguments(const std::string& name, const std::vector<size_t>& sizes,
                    const std::vector<Argument>& arguments) {
  if (arguments.size() != sizes.size()) {
    std::vector<std::string> list(sizes.size());
    std::ranges::transform(sizes, list.begin(), [](size_t size) { return std::to_string(size); });
    fail("kernel '{}' takes {} argument{}{}, not {}", name, sizes.size(),
         sizes.size() == 1 ? "" : "s",
         sizes.empty() ? "" : fmt::format(" (of {} bytes)", join(list, ", ")), arguments.size());
  }
  for (size_t index = 0; index < sizes.size(); ++index) {
    if (arguments[index].bytes().size() == sizes[index]) continue;
    fail(
        "argument {} of kernel '{}' must have {} bytes, not {}; a buffer is passed as an address "
        "of 8",
        index, name, sizes[index], arguments[index].bytes().size());
  }
}

}  // namespace

std::string Module::symbolOf(std::string_view kernelName) const {
  const std::vector<std::string> symbols = state_->loaded->kernelSymbols();
  return symbols[selectKernel(symbols, kernelName)];
}

std::vector<std::string> Module::symbols() const { return state_->loaded->kernelSymbols(); }

std::vector<size_t> Module::parameterSizes(std::string_view kernelName) const {
  return state_->loaded->signatureOf(selectKernel(symbols(), kernelName)).parameterSizes;
}

void Module::launch(std::string_view kernelName, const LaunchShape& shape,
                    const std::vector<Argument>& arguments) const {
  api::BackendModule& module = *state_->loaded;
  const std::vector<std::string> symbols = module.kernelSymbols();
  const size_t kernel = selectKernel(symbols, kernelName);
  const std::string name = demangle(symbols[kernel]);
  const api::KernelSignature signature = module.signatureOf(kernel);
  checkArguments(name, signature.parameterSizes, arguments);
  // A real driver would only say "invalid value".
  const auto& [grid, block, sharedBytes] = shape;
  device::checkShape(symbols[kernel], {grid[0], grid[1], grid[2]}, {block[0], block[1], block[2]},
                     signature.maxThreadsPerBlock);
  if (!module.reserveSharedMemory(kernel, shape.sharedBytes)) {
    fail(
        "kernel '{}' asks for more shared memory than a block can have: {} static bytes and {} "
        "dynamic",
        name, signature.staticSharedBytes, shape.sharedBytes);
  }
  module.launch(kernel, shape, arguments);
}

}  // namespace lockstep
