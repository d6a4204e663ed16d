#include "interfaces/cli/commands.h"
#include "interfaces/cli/debug/adapter.h"
#include "interfaces/cli/debug/prompt.h"
#include "interfaces/cli/tool_run.h"
#include "support/error.h"

namespace lockstep::cli {

int debugKernels(const Arguments& arguments) {
  // These slips should not wait for `run`.
  if (arguments.inputs.empty() && arguments.rest.empty())
    fail("there is nothing to debug; see 'lockstep debug --help'");
  for (const Source& input : arguments.inputs) {
    if (!std::filesystem::exists(input.name)) fail("there is no file '{}'", input.name);
  }
  Arguments tried = arguments;
  prepareForTool(tried, "debug");
  const int status = arguments.isAdapter ? runAdapter(arguments) : runPrompt(arguments);
  // A subject that was ended could not clean up.
  TemporaryFolder::removeLeftovers();
  return status;
}

}  // namespace lockstep::cli
