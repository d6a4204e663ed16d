#include "lockstep/inspect.h"

#include "api/kernel_names.h"
#include "inspect/inspect.h"

namespace lockstep {

Inspection inspect(const std::string& image, const InspectOptions& options) {
  Inspection result = inspection::inspectModule(image, options, [&](auto symbols) {
    return options.kernel.empty() && !symbols.empty()
               ? inspection::everyKernel(symbols)
               : std::vector{api::selectKernel(symbols, options.kernel)};
  });
  for (InspectedKernel& kernel : result.kernels) {
    kernel.displayName = api::displayName(kernel.name);
    kernel.dynamicSharedBytes = options.dynamicSharedBytes;
    for (InspectedBlock& block : kernel.blocks) block.function = api::displayName(block.function);
  }
  return result;
}

}  // namespace lockstep
