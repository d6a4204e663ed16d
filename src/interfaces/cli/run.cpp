#include <csignal>
#include <cstdlib>

#include "interfaces/cli/commands.h"
#include "interfaces/cli/console.h"
#include "interfaces/cli/deferred_interrupt.h"
#include "interfaces/cli/lone_kernel.h"
#include "interfaces/cli/outputs.h"
#include "interfaces/cli/supervisor.h"
#include "support/error.h"
#include "support/fault_watcher.h"
#include "support/files.h"
#include "support/installation.h"
#include "support/process.h"
#include "support/records.h"
#include "support/text.h"
#include "target/target.h"

namespace lockstep::cli {
namespace {

namespace fs = std::filesystem;

// Our CUDA libraries learn what the user chose from the environment, whichever process loads them.
void setVariable(const char* name, const std::string& value) {
  if (!value.empty()) ::setenv(name, value.c_str(), 1);
}

void announceDevice(const Arguments& arguments) {
  setVariable("LOCKSTEP_ENGINE", arguments.engine);
  // Only the virtual GPU has engines.
  if (!arguments.engine.empty()) setVariable("LOCKSTEP_DEVICE", "virtual");
  setVariable("LOCKSTEP_DEVICE", arguments.device);
  if (arguments.verbose) setVariable("LOCKSTEP_VERBOSE", "1");
}

void announceTarget(const Arguments& arguments, const std::string& target, unsigned warpSize) {
  if (requireTarget(target).vendor == Vendor::Amd) {
    if (arguments.device == "gpu")
      fail("code for {} runs only on the virtual GPU; leave out --device gpu", target);
    setVariable("LOCKSTEP_DEVICE", "virtual");
  }
  setVariable("LOCKSTEP_TARGET", target);
  setVariable("LOCKSTEP_WAVE_SIZE", std::to_string(warpSize));
}

int runAndReport(const Command& command, const Environment& environment = {}) {
  const ExitStatus status = runInForeground(command, environment);
  // As in a shell, these two are no news to the user.
  if (status.signal != 0 && status.signal != SIGINT && status.signal != SIGPIPE && !hasTimedOut()) {
    printMessage(fmt::format("{} ended with {}", fs::path(command.front()).filename().string(),
                             status.describe()));
  }
  // Otherwise the virtual GPU has said so, if that was the cause.
  if (status.signal == SIGSEGV && !FaultWatcher().works()) {
    printMessage(
        "one cause is host code that reads or writes device memory, which only kernels and "
        "copies such as cudaMemcpy can reach");
  }
  return status.code;
}

void rejectStrayArguments(const std::vector<Source>& inputs) {
  for (const Source& input : std::span(inputs).subspan(1)) {
    std::error_code ignored;
    if (fs::path(input.name).has_extension() || fs::exists(input.name, ignored)) continue;
    fail("there is no file '{}'; put the program's own arguments after --", input.name);
  }
}

int runProgram(const fs::path& folder, const Arguments& arguments) {
  rejectStrayArguments(arguments.inputs);
  const Compiled program = compile(arguments.inputs, Emit::Executable, reportingOptions(arguments));
  Command command{folder / fs::path(arguments.inputs.front().name).stem()};
  writeFile(command.front(), program.bytes, true);
  if (!findProgram(command.front())) {
    fail("programs may not run from '{}'; set TMPDIR to a folder where they may",
         folder.parent_path().string());
  }
  command.insert(command.end(), arguments.rest.begin(), arguments.rest.end());
  announceTarget(arguments, program.target, program.warpSize);
  return runAndReport(command);
}

/// Messages about code that the user wrote should name the user's file.
bool isLoadedAsItIs(const Source& input, const Compiled& module) {
  std::error_code ignored;
  return fs::is_regular_file(input.name, ignored) &&
         withoutByteOrderMark(readFile(input.name)) == module.bytes;
}

int launchAndReport(LoneKernel& kernel, const Device& device, const Module& module) {
  try {
    kernel.run(device, module);
    return 0;
  } catch (const KernelFault& fault) {
    printMessage(fmt::format("error: {}", fault.what()));
    return kKernelFaulted;
  }
}

int runKernel(const Arguments& arguments) {
  if (!arguments.rest.empty()) fail("a lone kernel takes its arguments from --arg, not after --");
  LoneKernel kernel(*arguments.kernel);
  const Compiled compiled = compile(arguments.inputs, Emit::Module, reportingOptions(arguments));
  announceTarget(arguments, compiled.target, compiled.warpSize);
  const Device device({}, compiled.bytes);
  if (arguments.verbose)
    printMessage(device.isVirtual() ? "device: the virtual GPU" : "device: an NVIDIA GPU");
  const Source& input = arguments.inputs.front();
  const Module module = isLoadedAsItIs(input, compiled) ? device.load(compiled.bytes, input.name)
                                                        : device.load(compiled.bytes);
  kernel.checkTypes(module, compiled);
  if (environmentVariable(kToolVariable).empty()) return launchAndReport(kernel, device, module);
  // This process has a report to write. The supervisor stops the kernel.
  const DeferredInterrupt interrupt;
  const int status = launchAndReport(kernel, device, module);
  return DeferredInterrupt::hasCome() ? kInterrupted : status;
}

int runCommand(const Arguments& arguments) {
  const CompileOptions& options = arguments.compile;
  if (options.wave64) {
    const std::string target = options.target.empty() ? "gfx1100" : options.target;
    if (requireTarget(target).vendor != Vendor::Amd) fail("--wave64 needs --target gfx1100");
    announceTarget(arguments, target, 64);
  } else if (!options.target.empty()) {
    announceTarget(arguments, options.target, 32);
  }
  return runAndReport(arguments.rest,
                      arguments.device != "gpu" ? virtualGpuEnvironment() : Environment());
}

}  // namespace

int run(const Arguments& arguments) { return runIn(TemporaryFolder().path(), arguments); }

int runIn(const fs::path& folder, const Arguments& arguments) {
  requireWritableResults(arguments);
  // The choice of device also decides whether the default target is that of a real GPU.
  announceDevice(arguments);
  if (arguments.kernel && arguments.inputs.empty()) fail("name the file that holds the kernel");
  if (arguments.kernel) return runKernel(arguments);
  if (!arguments.inputs.empty()) return runProgram(folder, arguments);
  if (!arguments.rest.empty()) return runCommand(arguments);
  fail("there is nothing to run; see 'lockstep run --help'");
}

}  // namespace lockstep::cli
