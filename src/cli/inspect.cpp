#include "lockstep/inspect.h"

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/tool_run.h"
#include "report/inspect.h"
#include "report/page.h"
#include "support/error.h"

namespace lockstep::cli {

int inspect(const Arguments& arguments) {
  if (arguments.inputs.empty()) fail("there is nothing to inspect; see 'lockstep inspect --help'");
  if (!arguments.rest.empty()) fail("'lockstep inspect' runs nothing, and takes nothing after --");
  requireReportFolders(arguments);
  CompileOptions options = reportingOptions(arguments);
  options.debugInfo = true;
  const Compiled module = compile(arguments.inputs, Emit::Module, options);
  InspectOptions wanted = arguments.inspect;
  wanted.name = arguments.inputs.front().name;
  wanted.target = options.target;
  const Inspection inspection = lockstep::inspect(module.bytes, wanted);

  if (arguments.json != "-" && arguments.html != "-") {
    printOutput(arguments.code ? report::toListing(inspection, arguments.dependencies)
                               : report::toText(inspection));
  }
  if (!arguments.json.empty()) writeReport(arguments.json, report::toJson(inspection));
  if (!arguments.html.empty()) writeReport(arguments.html, report::toHtml(inspection));
  return 0;
}

}  // namespace lockstep::cli
