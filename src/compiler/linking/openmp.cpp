#include "compiler/linking/openmp.h"

#include <algorithm>
#include <filesystem>

#include "support/text.h"

namespace lockstep::compiler {
namespace {

/// Debian's runtime, of whichever version of LLVM. clang finds it only with a package that
/// conflicts with that of every other version.
constexpr const char* kInstalledRuntime = "/usr/lib/" LOCKSTEP_MULTIARCH "/libomp.so.5";

bool callsLlvmsRuntime(const Input& input) { return contains(input.contents, "__kmpc_"); }

}  // namespace

void chooseOpenMpRuntime(Command& link, const std::vector<Input>& inputs) {
  const bool askedFor = std::erase(link, "-fopenmp") != 0;
  if (!askedFor && std::ranges::none_of(inputs, callsLlvmsRuntime)) return;
  // LLVM's runtime also serves objects from gcc.
  std::erase(link, "-lgomp");
  std::error_code ignored;
  link.emplace_back(std::filesystem::exists(kInstalledRuntime, ignored) ? kInstalledRuntime
                                                                        : "-fopenmp");
}

std::string adviceOnOpenMp(std::string_view diagnostics) {
  const bool lacksRuntime = contains(diagnostics, "unable to find library -lomp") ||
                            contains(diagnostics, "undefined symbol: __kmpc_");
  return lacksRuntime ? "\nnote: OpenMP needs LLVM's runtime: link with -fopenmp, and if the "
                        "runtime is missing or too old, install it (libomp-22-dev on Debian)"
                      : "";
}

}  // namespace lockstep::compiler
