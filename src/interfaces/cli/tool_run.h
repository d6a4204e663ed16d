#pragma once

#include "interfaces/cli/arguments.h"
#include "support/files.h"

namespace lockstep::cli {

/// Runs the subject of `arguments` on the virtual GPU, with line tables, watched by a tool.
class ToolRun {
 public:
  ToolRun(Arguments arguments, const char* tool);

  int status() const { return status_; }
  /// For takeRecords().
  std::filesystem::path records() const { return folder_.path() / ".records"; }

 private:
  TemporaryFolder folder_;  ///< It also holds the program, whose addresses records may name.
  int status_ = 0;
};

}  // namespace lockstep::cli
