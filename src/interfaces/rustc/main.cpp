// lockstep-rustc, which Cargo runs with each command for rustc.
#include <array>

#include "compiler/rust/cargo/wrapper.h"
#include "interfaces/api/default_target.h"
#include "interfaces/cli/console.h"
#include "support/installation.h"

namespace lockstep::rustc {
namespace {

constexpr std::string_view kHelp = R"(usage: lockstep-rustc RUSTC ARGUMENT...

Compiles the kernels of a Cargo project. Set RUSTC_WRAPPER=lockstep-rustc, or put this into
.cargo/config.toml:

  [build]
  rustc-wrapper = "lockstep-rustc"
)";

constexpr std::array kVariables{"LOCKSTEP_TARGET", "LOCKSTEP_WAVE_SIZE", "LOCKSTEP_TOOL",
                                "LOCKSTEP_KERNELS"};

CompileOptions optionsFromEnvironment() {
  const auto settings = device::Settings::fromEnvironment();
  const Target& target =
      settings.target != nullptr ? *settings.target : api::detectTarget(settings.choice);
  return {.target = std::string(target.name),
          .wave64 = settings.waveSize == 64 && target.features.hasWave64,
          .debugInfo = !settings.tool.empty(),
          .forCheck = settings.isChecked(),
          .checkedKernels = settings.kernels,
          .onWarning = cli::printDiagnostics,
          .forDebugger = settings.isDebugged()};
}

int dispatch(const Command& command) {
  if (command.empty() || command.front().starts_with('-')) {
    cli::printOutput(kHelp);
    return 0;
  }
  const int status = compiler::wrapRustc(command, {optionsFromEnvironment, kVariables});
  // Cargo keeps what it built only while this answer stays the same.
  if (command.back() == "-vV") cli::printOutput("lockstep: " + ownBinaryStamp() + "\n");
  return status;
}

}  // namespace
}  // namespace lockstep::rustc

int main(int argc, char** argv) {
  const lockstep::Command command(argv + 1, argv + argc);
  return lockstep::cli::reportingErrors([&] { return lockstep::rustc::dispatch(command); });
}
