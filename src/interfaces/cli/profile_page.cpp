#include "interfaces/cli/profile_page.h"

#include "interfaces/cli/console.h"
#include "lockstep/inspect.h"
#include "tools/report/page.h"

namespace lockstep::cli {
namespace {

/// The page can do without a kernel's graph and occupancy.
std::optional<Inspection> tryInspecting(const ProfiledKernel& kernel,
                                        const profile::KernelCode& code) {
  if (code.image->empty()) return {};
  try {
    return lockstep::inspect(*code.image, {.kernel = kernel.name,
                                           .target = kernel.target,
                                           .blockThreads = code.blockThreads,
                                           .dynamicSharedBytes = code.dynamicSharedBytes});
  } catch (const Error& error) {
    printMessage("the page has no graph or occupancy of " + kernel.name + ": " + error.what());
    return {};
  }
}

}  // namespace

std::string pageOf(const profile::Collected& run, std::string_view json) {
  std::vector<std::optional<Inspection>> inspections;
  inspections.reserve(run.code.size());
  for (size_t index = 0; index < run.code.size(); ++index) {
    inspections.push_back(tryInspecting(run.profile.kernels[index], run.code[index]));
  }
  return report::toHtml(run.profile, json, inspections);
}

}  // namespace lockstep::cli
