#include "interfaces/cli/tool_run.h"

#include "interfaces/cli/commands.h"
#include "support/error.h"

namespace lockstep::cli {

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

}  // namespace lockstep::cli
