#include "compiler/clang/needed_headers.h"

#include <algorithm>
#include <array>

#include "support/text.h"

namespace lockstep::compiler {
namespace {

struct Need {
  std::string_view telltale;
  std::string_view header;
};

constexpr std::string_view kReferences = "lockstep/texture_references.h";
constexpr std::string_view kDeviceRuntime = "cuda_device_runtime_api.h";

constexpr auto kNeeds = std::to_array<Need>({
    {"no template named 'texture'", kReferences},
    {"no template named 'surface'", kReferences},
    {"unknown type name 'textureReference'", kReferences},
    {"identifier 'cudaLaunchDevice'", kDeviceRuntime},
    {"identifier cudaLaunchDevice", kDeviceRuntime},
    {"identifier 'cudaStreamTailLaunch'", kDeviceRuntime},
    {"identifier 'cudaStreamFireAndForget'", kDeviceRuntime},
    {"no matching function for call to 'cuda", kDeviceRuntime},
    {"reference to __host__ function 'cuda", kDeviceRuntime},
});

}  // namespace

bool addWhatIsMissed(std::string_view diagnostics, CompileOptions& options) {
  bool hasAdded = false;
  for (const auto& [telltale, header] : kNeeds) {
    const std::string option = "-include" + std::string(header);
    if (!contains(diagnostics, telltale) || std::ranges::count(options.clangOptions, option) != 0)
      continue;
    if (telltale.ends_with("'cuda") && !contains(diagnostics, "__host__ function")) continue;
    options.clangOptions.insert(options.clangOptions.begin(), option);
    hasAdded = true;
  }
  return hasAdded;
}

}  // namespace lockstep::compiler
