#pragma once

#include <string>
#include <vector>

#include "cli/arguments.h"
#include "support/files.h"

namespace lockstep::cli {

/// Runs the subject of `arguments` on the virtual GPU, with line tables, watched by a tool.
class ToolRun {
 public:
  ToolRun(Arguments arguments, const char* tool);

  int status() const { return status_; }
  const std::vector<std::string>& records() const { return records_; }

 private:
  TemporaryFolder folder_;  ///< It also holds the program, whose addresses records may name.
  int status_ = 0;
  std::vector<std::string> records_;
};

/// Fails before a long run, if its reports could not be written afterwards.
void requireReportFolders(const Arguments& arguments);

/// `file` may be "-", for standard output.
void writeReport(const std::string& file, std::string_view contents);

}  // namespace lockstep::cli
