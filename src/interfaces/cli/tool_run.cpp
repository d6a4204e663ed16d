#include "interfaces/cli/tool_run.h"

#include <algorithm>
#include "interfaces/cli/commands.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::cli {
namespace {

bool holdsOnlyKernels(const Source& input) {
  return input.language.empty() && isAmong(std::filesystem::path(input.name).extension().string(),
                                           ".mlir .ll .bc .ptx .s .hsaco");
}

}  // namespace

device::Settings prepareForTool(Arguments& arguments, const char* tool) {
  if (arguments.device == "gpu") fail("{} needs the virtual GPU; leave out --device gpu", tool);
  if (arguments.engine.starts_with("jit"))
    fail("{} watches the interpreter; leave out --engine", tool);
  arguments.device = "virtual";
  arguments.compile.debugInfo = true;
  device::Settings settings = settingsOf(arguments);
  settings.tool = tool;
  return settings;
}

ToolRun::ToolRun(Arguments arguments, const char* tool) {
  device::Settings settings = prepareForTool(arguments, tool);
  std::filesystem::create_directory(records());
  settings.records = records();
  status_ = runIn(folder_.path(), arguments, settings);
}

std::unique_ptr<ToolRun> runChosenKernels(Arguments& arguments, const char* tool) {
  if (arguments.kernel && !arguments.kernel->describesLaunch &&
      std::ranges::none_of(arguments.inputs, holdsOnlyKernels)) {
    Arguments program = arguments;
    program.compile.checkedKernels = std::exchange(program.kernel, {})->names;
    try {
      auto run = std::make_unique<ToolRun>(program, tool);
      arguments = std::move(program);
      return run;
    } catch (const NoMain&) {
      if (arguments.kernel->names.size() > 1) throw;
    }
  }
  return std::make_unique<ToolRun>(arguments, tool);
}

}  // namespace lockstep::cli
