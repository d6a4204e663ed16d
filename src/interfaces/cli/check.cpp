#include "tools/report/check.h"

#include <algorithm>

#include "interfaces/cli/commands.h"
#include "interfaces/cli/console.h"
#include "interfaces/cli/outputs.h"
#include "interfaces/cli/schedules.h"
#include "interfaces/cli/supervisor.h"
#include "interfaces/cli/tool_run.h"
#include "support/error.h"
#include "support/records.h"
#include "support/text.h"

namespace lockstep::cli {
namespace {

void writeReports(const Arguments& arguments, const CheckReport& found) {
  printDiagnostics(trim(report::toText(found)));
  if (!arguments.json.empty()) writeOutput(arguments.json, report::toJson(found));
  if (!arguments.html.empty()) writeOutput(arguments.html, report::toHtml(found));
  if (!arguments.sarif.empty())
    writeOutput(
        arguments.sarif,
        report::toSarif(found, arguments.inputs.empty() ? "" : arguments.inputs.front().name));
}

}  // namespace

int check(const Arguments& arguments) {
  check::Collector findings(arguments.leaks, check::Suppressions(arguments.suppressions));
  Arguments subject = arguments;
  subject.compile.forCheck = true;
  if (arguments.schedules != 0) subject.seed = 0;
  const std::unique_ptr<ToolRun> run = runChosenKernels(subject, "check");
  const std::vector<std::string> lines = takeRecords(run->records());
  findings.add(lines, subject.seed);
  subject.seed = arguments.seed;
  const bool wasCutShort = run->status() == kInterrupted || hasTimedOut(arguments.stopRequests);
  const bool isWhole =
      !wasCutShort && (arguments.schedules == 0 || trySchedules(subject, findings));
  const CheckReport found = findings.report();
  writeReports(arguments, found);
  // A shell must learn of Ctrl-C, or its loop would go on.
  if (!isWhole) return kInterrupted;
  for (const std::string& name : subject.compile.checkedKernels) {
    if (std::ranges::count(lines, std::string(check::kKernelChosen) + name) == 0)
      fail("--kernel {}: no kernel of that name ran, so it was not checked", name);
  }
  return found.findings.empty() ? run->status() : kFoundSomething;
}

}  // namespace lockstep::cli
