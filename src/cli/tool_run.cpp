#include "cli/tool_run.h"

#include <cstdlib>

#include "cli/commands.h"
#include "cli/console.h"
#include "support/error.h"
#include "support/records.h"

namespace lockstep::cli {

ToolRun::ToolRun(Arguments arguments, const char* tool) {
  requireReportFolders(arguments);
  if (arguments.device == "gpu") fail("{} needs the virtual GPU; leave out --device gpu", tool);
  if (arguments.engine.starts_with("jit"))
    fail("{} watches the interpreter; leave out --engine", tool);
  arguments.device = "virtual";
  arguments.compile.debugInfo = true;
  const std::filesystem::path records = folder_.path() / ".records";
  std::filesystem::create_directory(records);
  ::setenv(kToolVariable, tool, 1);
  ::setenv(kRecordsVariable, records.c_str(), 1);
  status_ = runIn(folder_.path(), arguments);
  records_ = readRecords(records);
}

void requireReportFolders(const Arguments& arguments) {
  for (const std::filesystem::path file : {arguments.json, arguments.html}) {
    std::error_code ignored;
    if (file.has_parent_path() && !std::filesystem::is_directory(file.parent_path(), ignored)) {
      fail("cannot write {}: there is no folder '{}'", file.string(), file.parent_path().string());
    }
    for (const Source& input : arguments.inputs) {
      if (std::filesystem::equivalent(file, input.name, ignored)) {
        fail("the report would overwrite the input '{}'; name another file", input.name);
      }
    }
  }
}

void writeReport(const std::string& file, std::string_view contents) {
  file == "-" ? printOutput(contents) : writeFile(file, contents);
}

}  // namespace lockstep::cli
