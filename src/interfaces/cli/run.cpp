#include <csignal>

#include "interfaces/api/with_settings.h"
#include "interfaces/cli/commands.h"
#include "interfaces/cli/console.h"
#include "interfaces/cli/deferred_interrupt.h"
#include "interfaces/cli/lone_kernel.h"
#include "interfaces/cli/outputs.h"
#include "interfaces/cli/supervisor.h"
#include "interfaces/runtime/driver_library.h"
#include "support/error.h"
#include "support/fault_watcher.h"
#include "support/files.h"
#include "support/installation.h"
#include "support/process.h"
#include "support/text.h"
#include "target/amd_chips.h"
#include "target/target.h"

namespace lockstep::cli {
namespace {

namespace fs = std::filesystem;

using device::DeviceChoice;
using device::Settings;

Settings withTarget(Settings settings, const Target& target, unsigned warpSize) {
  if (target.vendor() == Vendor::Amd && settings.choice != DeviceChoice::Gpu &&
      (settings.choice == DeviceChoice::Virtual || !runtime::findAmdGpu())) {
    requireRunnable(target);
    settings.choice = DeviceChoice::Virtual;
  }
  settings.target = &target;
  settings.waveSize = warpSize;
  return settings;
}

int runAndReport(const Command& command, const Settings& settings, Environment environment = {}) {
  environment.merge(settings.toEnvironment());
  const ExitStatus status = runInForeground(command, environment);
  // As in a shell, these two are no news to the user.
  if (status.signal != 0 && status.signal != SIGINT && status.signal != SIGPIPE &&
      !hasTimedOut(settings.stopRequests)) {
    printMessage(fmt::format("{} ended with {}", fs::path(command.front()).filename().string(),
                             status.describe()));
  }
  // Otherwise the virtual GPU has said so, if that was the cause.
  if (status.signal == SIGSEGV && !settings.isChecked() && !FaultWatcher().works()) {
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

int runProgram(const fs::path& folder, const Arguments& arguments, const Settings& settings) {
  rejectStrayArguments(arguments.inputs);
  const Compiled program = api::compile(arguments.inputs, Emit::Executable,
                                        reportingOptions(arguments), settings.choice);
  Command command{folder / fs::path(arguments.inputs.front().name).stem()};
  writeFile(command.front(), program.bytes, true);
  if (!findProgram(command.front())) {
    fail("programs may not run from '{}'; set TMPDIR to a folder where they may",
         folder.parent_path().string());
  }
  command.insert(command.end(), arguments.rest.begin(), arguments.rest.end());
  return runAndReport(command,
                      withTarget(settings, requireTarget(program.target), program.warpSize));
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

int runKernel(const Arguments& arguments, const Settings& settings) {
  if (!arguments.rest.empty()) fail("a lone kernel takes its arguments from --arg, not after --");
  LoneKernel kernel(*arguments.kernel);
  const Compiled compiled =
      api::compile(arguments.inputs, Emit::Module, reportingOptions(arguments), settings.choice);
  const Device device = api::openDevice(
      withTarget(settings, requireTarget(compiled.target), compiled.warpSize), compiled.bytes);
  if (arguments.verbose)
    printMessage(device.isVirtual() ? "device: the virtual GPU" : "device: a real GPU");
  const Source& input = arguments.inputs.front();
  const Module module = isLoadedAsItIs(input, compiled) ? device.load(compiled.bytes, input.name)
                                                        : device.load(compiled.bytes);
  kernel.fitTo(module, compiled);
  if (settings.tool.empty()) return launchAndReport(kernel, device, module);
  // This process has a report to write. The supervisor stops the kernel.
  const DeferredInterrupt interrupt;
  const int status = launchAndReport(kernel, device, module);
  return DeferredInterrupt::hasCome() ? kInterrupted : status;
}

int runCommand(const Arguments& arguments, Settings settings) {
  const CompileOptions& options = arguments.compile;
  if (options.wave64 || !options.target.empty()) {
    const Target& target =
        options.target.empty() ? firstTargetOf(Vendor::Amd) : requireTarget(options.target);
    if (options.wave64 && !target.features.hasWave64)
      fail("--wave64 needs one of AMD's targets, such as gfx1100");
    settings = withTarget(settings, target, options.wave64 ? 64 : 32);
    // There it follows the code, since CUDA's warps are half a wave.
    if (!options.wave64 && usualWaveSize(target) == 64) settings.waveSize.reset();
  }
  return runAndReport(arguments.rest, settings,
                      arguments.device != "gpu" ? virtualGpuEnvironment() : Environment());
}

}  // namespace

Settings settingsOf(const Arguments& arguments) {
  Settings settings = Settings::fromEnvironment();
  if (!arguments.engine.empty()) {
    settings.engine = device::parseEngine(arguments.engine);
    // Only the virtual GPU has engines.
    settings.choice = DeviceChoice::Virtual;
  }
  if (arguments.gpus != 0) {
    if (arguments.device == "gpu") fail("--devices makes virtual GPUs; leave out --device gpu");
    settings.gpus = arguments.gpus;
    settings.choice = DeviceChoice::Virtual;
  }
  settings.hasPeers &= !arguments.withoutPeers;
  if (!arguments.device.empty()) settings.choice = device::parseDeviceChoice(arguments.device);
  settings.verbose |= arguments.verbose;
  settings.stopRequests = arguments.stopRequests;
  settings.kernels = arguments.compile.checkedKernels;
  settings.schedule = arguments.seed;
  return settings;
}

int run(const Arguments& arguments) {
  return runIn(TemporaryFolder().path(), arguments, settingsOf(arguments));
}

int runIn(const fs::path& folder, const Arguments& arguments, const Settings& settings) {
  requireWritableResults(arguments);
  if (arguments.kernel && arguments.inputs.empty()) fail("name the file that holds the kernel");
  if (arguments.kernel) return runKernel(arguments, settings);
  if (!arguments.inputs.empty()) return runProgram(folder, arguments, settings);
  if (!arguments.rest.empty()) return runCommand(arguments, settings);
  fail("there is nothing to run; see 'lockstep run --help'");
}

}  // namespace lockstep::cli
