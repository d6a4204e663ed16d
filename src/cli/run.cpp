#include <csignal>

#include "cli/commands.h"
#include "cli/console.h"
#include "support/error.h"
#include "support/files.h"
#include "support/installation.h"
#include "support/process.h"
#include "target/target.h"

namespace lockstep::cli {
namespace {

namespace fs = std::filesystem;

/// Tells our CUDA libraries, in whichever process they are loaded, what the user chose.
Environment deviceEnvironment(const Arguments& arguments, const std::string& target,
                              unsigned warpSize) {
  Environment environment;
  // Only the virtual GPU has engines.
  if (!arguments.engine.empty())
    environment = {{"LOCKSTEP_ENGINE", arguments.engine}, {"LOCKSTEP_DEVICE", "virtual"}};
  if (!arguments.device.empty()) environment["LOCKSTEP_DEVICE"] = arguments.device;
  if (arguments.verbose) environment["LOCKSTEP_VERBOSE"] = "1";
  if (target.empty()) return environment;
  if (requireTarget(target).vendor == Vendor::Amd && arguments.device == "gpu") {
    fail("code for {} runs only on the virtual GPU; leave out --device gpu", target);
  }
  environment["LOCKSTEP_TARGET"] = target;
  environment["LOCKSTEP_WAVE_SIZE"] = std::to_string(warpSize);
  return environment;
}

int runAndReport(const Command& command, const Environment& environment) {
  const ExitStatus status = runInForeground(command, environment);
  // As in a shell, these two are no news to the user.
  if (status.signal != 0 && status.signal != SIGINT && status.signal != SIGPIPE) {
    printMessage(fmt::format("{} ended with {}", fs::path(command.front()).filename().string(),
                             status.describe()));
  }
  return status.code;
}

int runProgram(const Arguments& arguments) {
  const Compiled program = compile(arguments.inputs, Emit::Executable, reportingOptions(arguments));
  const TemporaryFolder folder;
  Command command{folder.path() / fs::path(arguments.inputs.front().name).stem()};
  writeFile(command.front(), program.bytes, true);
  command.insert(command.end(), arguments.rest.begin(), arguments.rest.end());
  return runAndReport(command, deviceEnvironment(arguments, program.target, program.warpSize));
}

int runCommand(const Arguments& arguments) {
  Environment environment =
      deviceEnvironment(arguments, arguments.compile.target, arguments.compile.wave64 ? 64 : 32);
  if (arguments.device != "gpu") {
    const std::string inherited = environmentVariable("LD_LIBRARY_PATH");
    environment["LD_LIBRARY_PATH"] =
        privateLibraryFolder().string() + (inherited.empty() ? "" : ":") + inherited;
    environment["LOCKSTEP_DEVICE"] = "virtual";
  }
  return runAndReport(arguments.rest, environment);
}

}  // namespace

int run(const Arguments& arguments) {
  if (!arguments.inputs.empty()) return runProgram(arguments);
  if (!arguments.rest.empty()) return runCommand(arguments);
  fail("there is nothing to run; see 'lockstep run --help'");
}

}  // namespace lockstep::cli
