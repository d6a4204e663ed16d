#include "tools/report/check.h"
#include "interfaces/cli/commands.h"
#include "interfaces/cli/console.h"
#include "interfaces/cli/outputs.h"
#include "interfaces/cli/tool_run.h"
#include "support/records.h"
#include "support/text.h"
#include "tools/check/records/records.h"

namespace lockstep::cli {

int check(const Arguments& arguments) {
  Arguments instrumented = arguments;
  instrumented.compile.forCheck = true;
  const ToolRun run(instrumented, "check");

  const CheckReport found = check::collectFindings(takeRecords(run.records()), arguments.leaks);
  printDiagnostics(trim(report::toText(found)));
  if (!arguments.json.empty()) writeOutput(arguments.json, report::toJson(found));
  if (!arguments.html.empty()) writeOutput(arguments.html, report::toHtml(found));
  // A shell must learn of Ctrl-C, or its loop would go on.
  return found.findings.empty() || run.status() == kInterrupted ? run.status() : kFoundSomething;
}

}  // namespace lockstep::cli
