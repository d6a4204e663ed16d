#include <algorithm>
#include <array>

#include "interfaces/cli/commands.h"
#include "interfaces/cli/completion.h"
#include "interfaces/cli/console.h"
#include "interfaces/cli/supervisor.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::cli {
namespace {

struct Verb {
  std::string_view name;
  std::string_view summary;
  unsigned optionGroups;
  int (*perform)(const Arguments&);
  std::string_view usage;
  std::string_view examples;
};

constexpr std::array kVerbs{
    Verb{"run", "build and run a program, one kernel, or any command that uses CUDA or Vulkan",
         kKernelOptions | kDeviceOptions | kCompileOptions, run,
         R"(usage: lockstep run INPUT... [OPTIONS] [-- ARGS]     a program
       lockstep run INPUT... --kernel NAME [OPTIONS]  one kernel
       lockstep run [OPTIONS] -- COMMAND [ARGS]       a command, on the virtual GPU

A program is a .rs file, or is made of .cu .hip .cpp .c .o .a and .so files. A kernel
may also come from a .mlir .ll .bc .ptx .s or .hsaco file, or be a .comp or .spv shader.
)",
         R"(  lockstep run main.cu util.cpp -- 1024
  lockstep run main.cu --target gfx1100 --engine interpreter
  lockstep run k.ptx --kernel k --block 64 --arg in.npy --arg 'u32[64]' --save 1=out.npy
  lockstep run blur.comp --grid 4 --arg in.npy --arg 'f32[256]' --push u32=256
  lockstep run -- python3 train.py
)"},
    Verb{"check", "the same, reporting memory errors, races, deadlocks and missing waits",
         kCheckOptions | kReportOptions | kKernelOptions | kDeviceOptions | kCompileOptions, check,
         R"(usage: lockstep check INPUT... [OPTIONS] [-- ARGS]     a program
       lockstep check INPUT... --kernel NAME [OPTIONS]  one kernel
       lockstep check [OPTIONS] -- COMMAND [ARGS]       a command

It runs on the virtual GPU. The exit status is 1 if something was found, else the program's.
With a program or a command, each --kernel names one to check, and the rest run at full speed.
)",
         R"(  lockstep check main.cu --leaks -- 1024
  lockstep check main.cu --target gfx1100 --json findings.json
  lockstep check main.cu --kernel reduce --schedules 8 --sarif findings.sarif
  lockstep check k.s --kernel k --block 64 --arg in.npy --arg 'u32[64]'
)"},
    Verb{"debug", "the same, stopping in kernels to step through them, forwards and backwards",
         kDebugOptions | kKernelOptions | kDeviceOptions | kCompileOptions, debugKernels,
         R"(usage: lockstep debug INPUT... [OPTIONS] [-- ARGS]     a program
       lockstep debug INPUT... --kernel NAME [OPTIONS]  one kernel
       lockstep debug [OPTIONS] -- COMMAND [ARGS]       a command

It runs on the virtual GPU. The commands have gdb's names, and 'help' lists them.
)",
         R"(  lockstep debug main.cu -- 1024
  lockstep debug main.cu -ex 'break 12 if threadIdx.x == 37' -ex run
  lockstep debug main.cu --target gfx1100 --batch -ex 'catch nan' -ex run -ex bt
  lockstep debug -ex 'break softmax.py:20' -ex run -- python3 softmax.py
)"},
    Verb{"profile", "the same, counting what the hardware would do at each source line",
         kProfileOptions | kReportOptions | kKernelOptions | kDeviceOptions | kCompileOptions,
         profile,
         R"(usage: lockstep profile INPUT... [OPTIONS] [-- ARGS]     a program
       lockstep profile INPUT... --kernel NAME [OPTIONS]  one kernel
       lockstep profile [OPTIONS] -- COMMAND [ARGS]       a command

It runs on the virtual GPU. The report goes to standard error; the exit status is the program's.
With a program or a command, each --kernel names one to profile, and the rest run at full speed.
)",
         R"(  lockstep profile main.cu -- 1024
  lockstep profile main.cu --kernel gemm --baseline old.json --fail-above 5
  lockstep profile main.cu --target gfx1100 --html profile.html
  lockstep profile k.ptx --kernel k --grid 16 --block 256 --arg 'f32[4096]' --lines
)"},
    Verb{"build", "compile to a program, an object, LLVM IR, assembly or a module",
         kOutputOptions | kCompileOptions, build,
         R"(usage: lockstep build INPUT... [--emit exe|obj|ll|asm|module] [-o FILE] [OPTIONS]

Inputs are .cu .hip .rs .cpp .c .o .a .so .comp .spv .mlir .ll .bc .ptx and .s files. ll is
the text that llc is given, asm is PTX or RDNA3 assembly, and module is what a driver loads.
)",
         R"(  lockstep build main.cu util.cpp -o program
  lockstep build kernel.mlir --target sm_90 --emit asm -o -
  lockstep build kernel.hip --target gfx1100 -o kernel.hsaco
)"},
    Verb{"inspect", "show a kernel's resources, occupancy and annotated code, without running it",
         kInspectOptions | kReportOptions | kCompileOptions, inspect,
         R"(usage: lockstep inspect INPUT... [OPTIONS]

An input is anything with device code that `lockstep build` takes. The report goes to
standard output. PTX has only virtual registers; real counts come from ptxas, if it is on PATH.
)",
         R"(  lockstep inspect main.cu --target gfx1100
  lockstep inspect main.cu --target gfx1100 --kernel scale --block 32,8 --code
  lockstep inspect k.hsaco --json report.json --html report.html
)"},
    Verb{"doctor", "list the tools and devices found, and how to get what is missing", 0, doctor,
         "usage: lockstep doctor\n\nThe exit status is 1 if something that lockstep needs is "
         "missing.\n",
         "  lockstep doctor\n  LOCKSTEP_LLC=/opt/llvm/bin/llc lockstep doctor\n"},
};

std::string overview() {
  std::string text =
      "lockstep compiles GPU kernels without a vendor SDK, and runs them with or without a GPU.\n\n"
      "usage: lockstep COMMAND [OPTIONS]\n\n";
  for (const Verb& verb : kVerbs) text += fmt::format("  {:9}{}\n", verb.name, verb.summary);
  return text +
         "\n'lockstep COMMAND --help' lists a command's options, and --version the version.\n";
}

const Verb& findVerb(const std::string& name) {
  const auto* found = std::ranges::find(kVerbs, name, &Verb::name);
  if (found != kVerbs.end()) return *found;
  if (contains(name, ".")) fail("a command comes first, as in 'lockstep run {}'", name);
  std::vector<std::string> names(kVerbs.size());
  std::ranges::transform(kVerbs, names.begin(), &Verb::name);
  fail("there is no command '{}'; choose one of: {}", name, join(names, ", "));
}

std::string helpFor(const Verb& verb) {
  return fmt::format("{}{}\nExamples:\n{}", verb.usage, describeOptions(verb.optionGroups),
                     verb.examples);
}

int dispatch(std::span<const std::string> words) {
  if (words.empty()) {
    printDiagnostics(trim(overview()));
    return kUsageOrCompileError;
  }
  const std::string& first = words.front();
  if (first == "--version") {
    printOutput("lockstep " LOCKSTEP_VERSION "\n");
    return 0;
  }
  if (first == "--complete") {
    std::map<std::string_view, unsigned> groups;
    for (const Verb& verb : kVerbs) groups[verb.name] = verb.optionGroups;
    printOutput(complete(words.subspan(1), groups));
    return 0;
  }
  if (first == "--help" || first == "-h" || first == "help") {
    printOutput(words.size() > 1 ? helpFor(findVerb(words[1])) : overview());
    return 0;
  }
  const Verb& verb = findVerb(first);
  Arguments arguments = parseArguments(verb.name, verb.optionGroups, words.subspan(1));
  if (!arguments.help) {
    return supervise(
        [&](const std::string& stopRequests) {
          arguments.stopRequests = stopRequests;
          return verb.perform(arguments);
        },
        arguments.timeoutSeconds);
  }
  printOutput(helpFor(verb));
  return 0;
}

}  // namespace
}  // namespace lockstep::cli

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  return lockstep::cli::reportingErrors([&] { return lockstep::cli::dispatch(words); });
}
