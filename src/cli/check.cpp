#include "report/check.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/outputs.h"
#include "cli/tool_run.h"
#include "report/findings.h"
#include "support/text.h"

namespace lockstep::cli {

int check(const Arguments& arguments) {
  Arguments instrumented = arguments;
  instrumented.compile.forCheck = true;
  const ToolRun run(instrumented, "check");

  const CheckReport found = report::collectFindings(run.records(), arguments.leaks);
  printDiagnostics(trim(report::toText(found)));
  if (!arguments.json.empty()) writeOutput(arguments.json, report::toJson(found));
  if (!arguments.html.empty()) writeOutput(arguments.html, report::toHtml(found));
  // A shell must learn of Ctrl-C, or its loop would go on.
  return found.findings.empty() || run.status() == kInterrupted ? run.status() : kFoundSomething;
}

}  // namespace lockstep::cli
