#include "report/profile.h"

#include <algorithm>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/outputs.h"
#include "cli/tool_run.h"
#include "lockstep/inspect.h"
#include "profile/collect.h"
#include "report/page.h"
#include "support/text.h"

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

std::string pageOf(const profile::Collected& run, std::string_view json) {
  std::vector<std::optional<Inspection>> inspections;
  inspections.reserve(run.code.size());
  for (size_t index = 0; index < run.code.size(); ++index) {
    inspections.push_back(tryInspecting(run.profile.kernels[index], run.code[index]));
  }
  return report::toHtml(run.profile, json, inspections);
}

}  // namespace

int profile(const Arguments& arguments) {
  const ToolRun run(arguments, "profile");
  const profile::Collected collected = profile::collect(run.records());
  const Profile& counts = collected.profile;
  // An interrupted launch leaves its line of progress on the terminal.
  const bool cutShort = !std::ranges::all_of(counts.launches, &ProfiledLaunch::finished);
  if (cutShort) printDiagnostics("");
  printDiagnostics(trim(arguments.lines ? report::toTextByLine(counts) : report::toText(counts)));
  if (arguments.json.empty() && arguments.html.empty()) return run.status();

  const std::string json = report::toJson(counts);
  if (!arguments.json.empty()) writeOutput(arguments.json, json);
  if (!arguments.html.empty()) writeOutput(arguments.html, pageOf(collected, json));
  return run.status();
}

}  // namespace lockstep::cli
