#include <algorithm>

#include "interfaces/cli/console.h"
#include "interfaces/cli/supervisor.h"
#include "interfaces/hipcc/options.h"
#include "interfaces/nvcc/phases.h"
#include "interfaces/runtime/driver_library.h"
#include "support/installation.h"
#include "support/process.h"

namespace lockstep::hipcc {
namespace {

constexpr std::string_view kVersion =
    "HIP version: 6.3.0\nlockstep-hipcc " LOCKSTEP_VERSION ", which is not AMD's\n";

constexpr std::string_view kHelp = R"(usage: lockstep-hipcc [OPTIONS] INPUT...

Builds as 'lockstep build' does, with hipcc's options, as in: make HIPCC=lockstep-hipcc
For CMake: ROCM_PATH=$(lockstep-hipcc --print-toolkit) PATH=$ROCM_PATH/bin:$PATH

  Phases        -c -E -shared --genco --cuda-device-only, and with that -S
  Rules         -M -MM -MD -MMD -MF FILE -MT NAME -MP
  Files         -o FILE -x hip|c++|c -save-temps
  Device code   --offload-arch=gfxNNN -fgpu-rdc -mwavefrontsize64 -ffast-math -ffp-contract=off
                -fgpu-flush-denormals-to-zero -fgpu-default-stream=per-thread
  Sources       -I -isystem -D -U -include -std= -w -Werror
  Tools         --check --debugger (for 'lockstep check' and 'debug')
                -Rpass-analysis=kernel-resource-usage
  Host code     -O -g -Xarch_host -L -l -Xlinker; other -f, -W and -m options go to clang

C++ sources are taken for HIP, and device code is always optimised. Of several architectures,
one is built: the first that the virtual GPU runs. The default is this machine's, or gfx1100.
)";

int dispatch(std::span<const std::string> given) {
  const std::string toolkit = privateLibraryFolder().string() + "-rocm";
  // CMake asks clang for ROCm's folder in this way.
  if (std::ranges::count(given, "-print-targets") != 0) {
    cli::printDiagnostics("Found HIP installation: " + toolkit + ", version 6.3.0");
    return 0;
  }
  std::vector<std::string> words(given.begin(), given.end());
  std::ranges::move(nvcc::wordsOf(environmentVariable("HIPCC_COMPILE_FLAGS_APPEND")),
                    std::back_inserter(words));
  const nvcc::Invocation invocation =
      parseInvocation(words, runtime::findAmdGpu().value_or(runtime::GpuDescription()).amdTarget);
  if (invocation.showsToolkit) {
    cli::printOutput(toolkit + "\n");
  } else if (invocation.showsVersion || invocation.build.help) {
    cli::printOutput(invocation.showsVersion ? kVersion : kHelp);
  } else {
    // From this line, CMake learns what a C++ linker must add to HIP's objects.
    if (std::ranges::count(words, "-v") != 0)
      cli::printDiagnostics(showCommand(
          {"ld", "-l" + (privateLibraryFolder() / "runtime/libcudart.so.13").string()}));
    return cli::supervise(
        [&](const std::string& /*stopRequests*/) { return nvcc::perform(invocation); });
  }
  return 0;
}

}  // namespace
}  // namespace lockstep::hipcc

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  return lockstep::cli::reportingErrors([&] { return lockstep::hipcc::dispatch(words); });
}
