#include "tools/report/profile.h"

#include <algorithm>

#include "interfaces/cli/commands.h"
#include "interfaces/cli/console.h"
#include "interfaces/cli/outputs.h"
#include "interfaces/cli/profile_page.h"
#include "interfaces/cli/tool_run.h"
#include "support/records.h"
#include "support/text.h"
#include "tools/profile/collect.h"

namespace lockstep::cli {
int profile(const Arguments& arguments) {
  const ToolRun run(arguments, "profile");
  profile::Collector collector;
  takeRecords(run.records(), [&](const std::string& line) { collector.add(line); });
  const profile::Collected collected = collector.result();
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
