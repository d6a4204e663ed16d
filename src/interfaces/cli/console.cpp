#include "interfaces/cli/console.h"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "interfaces/cli/colour.h"
#include "interfaces/cli/commands.h"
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
  const std::string line = fmt::format("{}\n", wantsColour() ? colourSeverities(text) : text);
  std::fwrite(line.data(), 1, line.size(), stderr);
}

CompileOptions reportingOptions(const Arguments& arguments) {
  CompileOptions options = arguments.compile;
  options.onWarning = printDiagnostics;
  if (arguments.verbose) options.onProgress = printMessage;
  return options;
}

int reportingErrors(const std::function<int()>& command) {
  try {
    return command();
  } catch (const std::bad_alloc&) {
    printMessage("error: out of memory");
  } catch (const std::exception& failure) {
    const auto* error = dynamic_cast<const Error*>(&failure);
    if (error != nullptr && error->located()) {
      printDiagnostics(failure.what());
    } else {
      printMessage(fmt::format("error: {}", failure.what()));
    }
  }
  return kUsageOrCompileError;
}

}  // namespace lockstep::cli
