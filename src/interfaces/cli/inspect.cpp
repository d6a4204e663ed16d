#include "lockstep/inspect.h"

#include "interfaces/cli/commands.h"
#include "interfaces/cli/console.h"
#include "interfaces/cli/outputs.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"
#include "tools/report/inspect.h"
#include "tools/report/page.h"

namespace lockstep::cli {
namespace {

bool isBinaryImage(const Source& input) {
  const std::filesystem::path extension = std::filesystem::path(input.name).extension();
  return input.language.empty() && !input.contents &&
         (extension == ".hsaco" || extension == ".co" || extension == ".hipfb" ||
          extension == ".fatbin" || extension == ".cubin");
}

std::string imageOf(const Arguments& arguments) {
  const Source& first = arguments.inputs.front();
  if (arguments.inputs.size() == 1 && isBinaryImage(first)) {
    // Anything else under such a name gets the compiler's explanation.
    std::string image = readFile(first.name);
    if (contains(image, std::string_view("\0", 1))) return image;
  }
  CompileOptions options = reportingOptions(arguments);
  options.debugInfo = true;
  return compile(arguments.inputs, Emit::Module, options).bytes;
}

}  // namespace

int inspect(const Arguments& arguments) {
  if (arguments.inputs.empty()) fail("there is nothing to inspect; see 'lockstep inspect --help'");
  if (!arguments.rest.empty()) fail("'lockstep inspect' runs nothing, and takes nothing after --");
  requireWritableResults(arguments);
  InspectOptions wanted = arguments.inspect;
  wanted.name = arguments.inputs.front().name;
  wanted.target = arguments.compile.target;
  const Inspection inspection = lockstep::inspect(imageOf(arguments), wanted);

  if (arguments.json != "-" && arguments.html != "-") {
    printOutput(arguments.code ? report::toListing(inspection, arguments.dependencies)
                               : report::toText(inspection));
  }
  if (!arguments.json.empty()) writeOutput(arguments.json, report::toJson(inspection));
  if (!arguments.html.empty()) writeOutput(arguments.html, report::toHtml(inspection));
  return 0;
}

}  // namespace lockstep::cli
