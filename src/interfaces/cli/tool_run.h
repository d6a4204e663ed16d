#pragma once

#include <memory>
#include "interfaces/cli/arguments.h"
#include "support/files.h"
#include "virtual_gpu/settings/settings.h"

namespace lockstep::cli {

/// Asks for the virtual GPU and for line tables. Fails if `arguments` rule a tool out.
device::Settings prepareForTool(Arguments& arguments, const char* tool);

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

/// Takes --kernel for a choice among a program's kernels where it can, and then changes
/// `arguments`.
std::unique_ptr<ToolRun> runChosenKernels(Arguments& arguments, const char* tool);

}  // namespace lockstep::cli
