#include "interfaces/cli/tool_run.h"

#include "interfaces/cli/commands.h"
#include "support/error.h"
#include "support/records.h"

namespace lockstep::cli {

ToolRun::ToolRun(Arguments arguments, const char* tool) {
  if (arguments.device == "gpu") fail("{} needs the virtual GPU; leave out --device gpu", tool);
  if (arguments.engine.starts_with("jit"))
    fail("{} watches the interpreter; leave out --engine", tool);
  arguments.device = "virtual";
  arguments.compile.debugInfo = true;
  const std::filesystem::path records = folder_.path() / ".records";
  std::filesystem::create_directory(records);
  device::Settings settings = settingsOf(arguments);
  settings.tool = tool;
  settings.records = records;
  status_ = runIn(folder_.path(), arguments, settings);
  records_ = takeRecords(records);
}

}  // namespace lockstep::cli
