#include "interfaces/cli/console.h"
#include "interfaces/cli/supervisor.h"
#include "interfaces/nvcc/phases.h"
#include "interfaces/nvcc/toolkit.h"
#include "support/process.h"

namespace lockstep::nvcc {
namespace {

// Build systems look for these words. CMake 3.25 takes no compiler whose version lacks the second
// line's, and Meson takes what follows the last V.
constexpr std::string_view kVersion =
    "lockstep-nvcc " LOCKSTEP_VERSION
    "\nNot NVIDIA's; it takes the options of nvcc: NVIDIA (R) Cuda compiler driver\n"
    "For Cuda compilation tools, release 13.0, V13.0.0\n";

constexpr std::string_view kHelp = R"(usage: lockstep-nvcc [OPTIONS] INPUT...

Builds as 'lockstep build' does, with nvcc's options, as in: make NVCC=lockstep-nvcc
For CMake: CUDACXX=lockstep-nvcc
For Meson: PATH=$(lockstep-nvcc --print-toolkit)/bin:$PATH
For a Makefile that wants a whole toolkit: make CUDA_PATH=$(lockstep-nvcc --print-toolkit)

  Phases        -c -dc -dlink -lib -shared -run -ptx -cubin -fatbin -E
  Rules         -M -MM -MD -MMD -MF FILE -MT NAME -MP
  Files         -o FILE -odir DIR -x c|c++|cu|hip -keep -keep-dir DIR -optf FILE
  Device code   -arch=sm_NN|gfxNNN -gencode arch=compute_NN,... -rdc=true -G -lineinfo
                --use_fast_math -ftz= -prec-div= -prec-sqrt= -fmad= -maxrregcount=N
                --default-stream per-thread --wave64
  Sources       -I -isystem -D -U -include -std= -w -Werror all-warnings
  Tools         --check --debugger (for 'lockstep check' and 'debug') -res-usage -Xptxas -v
  Host code     -O -g -Xcompiler -L -l -Xlinker; other -f, -W and -m options go to clang

Options that only choose or tune NVIDIA's tools, such as -ccbin and -cudart, have no effect.
Of several architectures, one is built: the newest that the GPU runs, or without a GPU the
newest up to sm_80.
)";

int dispatch(std::span<const std::string> given) {
  std::vector<std::string> words = wordsOf(environmentVariable("NVCC_PREPEND_FLAGS"));
  words.insert(words.end(), given.begin(), given.end());
  for (std::string& word : wordsOf(environmentVariable("NVCC_APPEND_FLAGS"))) {
    words.push_back(std::move(word));
  }
  const Invocation invocation = parseInvocation(words);
  if (invocation.showsToolkit || !invocation.lists.empty()) {
    cli::printOutput(invocation.showsToolkit ? toolkitFolder().string() + "\n"
                                             : listArchitectures(invocation.lists));
    return 0;
  }
  if (!invocation.showsVersion && !invocation.build.help) {
    return cli::supervise([&](const std::string& /*stopRequests*/) { return perform(invocation); });
  }
  cli::printOutput(invocation.showsVersion ? kVersion : kHelp);
  return 0;
}

}  // namespace
}  // namespace lockstep::nvcc

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  return lockstep::cli::reportingErrors([&] { return lockstep::nvcc::dispatch(words); });
}
