// The command line, parsed.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lockstep/compile.h"
#include "lockstep/inspect.h"
#include "support/dim3.h"

namespace lockstep::cli {

/// Options come in groups, and each command takes some of the groups.
enum OptionGroup : unsigned {
  kOutputOptions = 1,
  kCompileOptions = 2,
  kDeviceOptions = 4,
  kKernelOptions = 8,
  kReportOptions = 16,
  kCheckOptions = 32,
  kProfileOptions = 64,
  kInspectOptions = 128,
  kDebugOptions = 256,
};

struct KernelArguments {
  std::string name;
  Dim3 grid;
  Dim3 block;
  uint32_t sharedBytes = 0;
  std::vector<std::string> values;
  std::string push;  ///< A shader's push constants.
  bool hasBlock = false;
  std::vector<std::pair<size_t, std::string>> saves;
  /// Those of each --kernel. `check` and `profile` take them to choose among a program's kernels,
  /// if nothing else speaks of a launch.
  std::vector<std::string> names;
  bool describesLaunch = false;
  bool printsDigests = false;  ///< Of all buffers, to tell whether any byte differs.
};

struct Arguments {
  std::vector<Source> inputs;
  /// From the last -x, for the inputs that follow it.
  std::string language;
  /// What follows "--".
  std::vector<std::string> rest;
  bool help = false;
  bool verbose = false;

  std::optional<Emit> emit;
  std::string output;
  CompileOptions compile;
  /// As the environment variables of the same names spell them; empty if not given.
  std::string device, engine;
  unsigned gpus = 0;  ///< 0 if not given.
  bool withoutPeers = false;
  std::string stopRequests;  ///< Of the supervisor.
  /// The files for a report; empty if not given.
  std::string json, html, sarif;
  bool leaks = false;
  std::vector<std::string> suppressions;
  uint32_t schedules = 0;
  uint32_t seed = 0;
  bool lines = false;
  std::string baseline;
  std::optional<double> failAbove;
  std::vector<std::string> debugCommands;
  bool isBatch = false, isAdapter = false;
  bool keepsCode = false;  ///< The debugger is to show the code that `run` runs.
  InspectOptions inspect;
  bool code = false, dependencies = false;
  std::optional<double> timeoutSeconds;
  /// Set if any option speaks of a lone kernel.
  std::optional<KernelArguments> kernel;
};

/// Whether it is a Vulkan shader, which is always run alone.
bool isShader(const Source& input);

/// Parses the words that follow `command`, which takes the options of `groups`.
Arguments parseArguments(std::string_view command, unsigned groups,
                         std::span<const std::string> words);

/// The part of --help that lists those options.
std::string describeOptions(unsigned groups);

}  // namespace lockstep::cli
