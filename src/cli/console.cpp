#include "cli/console.h"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "cli/colour.h"
#include "cli/commands.h"
#include "support/error.h"
#include "support/files.h"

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

void writeOutput(const std::filesystem::path& file, std::string_view bytes,
                 const std::vector<Source>& inputs, bool executable) {
  if (file == "-") return printOutput(bytes);
  for (const Source& input : inputs) {
    std::error_code ignored;
    if (std::filesystem::equivalent(file, input.name, ignored)) {
      fail("the output would overwrite the input '{}'; name another file with -o", input.name);
    }
  }
  writeFile(file, bytes, executable);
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
