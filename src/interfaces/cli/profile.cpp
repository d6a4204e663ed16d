#include "tools/report/profile.h"

#include <algorithm>

#include "interfaces/cli/commands.h"
#include "interfaces/cli/console.h"
#include "interfaces/cli/outputs.h"
#include "interfaces/cli/profile_page.h"
#include "interfaces/cli/tool_run.h"
#include "support/error.h"
#include "support/kernel_names.h"
#include "support/records.h"
#include "support/text.h"
#include "tools/profile/collect.h"
#include "tools/profile/timing.h"
#include "tools/report/comparison.h"

namespace lockstep::cli {
namespace {

std::optional<Profile> readBaseline(const Arguments& arguments) {
  if (arguments.baseline.empty() && arguments.failAbove) fail("--fail-above needs --baseline");
  if (arguments.baseline.empty()) return std::nullopt;
  const std::string json = readFile(arguments.baseline);
  try {
    Profile baseline = report::parseProfile(json);
    profile::estimateTimes(baseline);
    return baseline;
  } catch (const Error& error) {
    fail("--baseline {}: {}", arguments.baseline, error.what());
  }
}

bool isCutShort(const Profile& counts) {
  return !std::ranges::all_of(counts.launches, &ProfiledLaunch::finished);
}

void requireChosenKernels(const Profile& counts, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (std::ranges::none_of(counts.kernels, [&](const ProfiledKernel& kernel) {
          return namesKernel(name, kernel.name);
        }))
      fail("--kernel {}: no kernel of that name ran", name);
  }
}

int judge(const Profile& before, const Profile& after,
          const std::vector<report::KernelChange>& changes, double percent) {
  for (const Profile* each : {&before, &after}) {
    if (each->kernels.empty() || isCutShort(*each))
      fail("--fail-above cannot judge, since in {} {}",
           each == &before ? "the baseline" : "this run",
           each->kernels.empty() ? "no kernel was profiled" : "a launch was cut short");
  }
  const std::vector<std::string> regressions = report::findRegressions(changes, percent);
  for (const std::string& each : regressions) printMessage("error: " + each);
  return regressions.empty() ? 0 : kFoundSomething;
}

}  // namespace

int profile(const Arguments& arguments) {
  std::optional<Profile> baseline = readBaseline(arguments);
  Arguments subject = arguments;
  const std::unique_ptr<ToolRun> run = runChosenKernels(subject, "profile");
  profile::Collector collector;
  takeRecords(run->records(), [&](const std::string& line) { collector.add(line); });
  profile::Collected collected = collector.result();
  Profile& counts = collected.profile;
  report::hashSourceLines(counts);
  // An interrupted launch leaves its line of progress on the terminal.
  if (isCutShort(counts)) printDiagnostics("");
  printDiagnostics(trim(arguments.lines ? report::toTextByLine(counts) : report::toText(counts)));

  const std::vector<std::string>& chosen = subject.compile.checkedKernels;
  std::vector<report::KernelChange> changes;
  if (baseline) {
    std::erase_if(baseline->kernels,
                  [&](const ProfiledKernel& kernel) { return !isChosen(chosen, kernel.name); });
    changes = report::compare(*baseline, counts);
    printDiagnostics("\n" + std::string(trim(report::toText(changes, arguments.lines))));
  }
  if (!arguments.json.empty() || !arguments.html.empty()) {
    const std::string json =
        report::toJson(counts, baseline ? report::toJson(changes, counts) : "");
    if (!arguments.json.empty()) writeOutput(arguments.json, json);
    if (!arguments.html.empty()) writeOutput(arguments.html, pageOf(collected, json));
  }
  if (run->status() != 0) return run->status();
  requireChosenKernels(counts, chosen);
  return baseline && arguments.failAbove ? judge(*baseline, counts, changes, *arguments.failAbove)
                                         : 0;
}

}  // namespace lockstep::cli
