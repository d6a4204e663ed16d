#include "cli/console.h"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "support/error.h"

namespace lockstep::cli {

void printOutput(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() ||
      std::fflush(stdout) != 0) {
    fail("cannot write to standard output: {}", std::generic_category().message(errno));
  }
}

void printMessage(std::string_view message) {
  printDiagnostics(fmt::format("lockstep: {}", message));
}

void printDiagnostics(std::string_view text) {
  const std::string line = fmt::format("{}\n", text);
  std::fwrite(line.data(), 1, line.size(), stderr);
}

CompileOptions reportingOptions(const Arguments& arguments) {
  CompileOptions options = arguments.compile;
  options.onWarning = printDiagnostics;
  if (arguments.verbose) options.onProgress = printMessage;
  return options;
}

}  // namespace lockstep::cli
