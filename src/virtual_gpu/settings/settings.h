// How kernels are to be run. The command, the C++ API and our CUDA libraries each make one such
// value; it reaches other processes through their environment.
#pragma once

#include <optional>
#include <string>

#include <vector>
#include "support/process.h"
#include "target/target.h"

namespace lockstep::device {

constexpr unsigned kMostGpus = 16;

enum class DeviceChoice { Auto, Gpu, Virtual };
enum class EngineChoice { Auto, Interpreter, Jit, JitOnly };

// These fail on a word that means nothing.
DeviceChoice parseDeviceChoice(std::string_view text);
EngineChoice parseEngine(std::string_view text);
unsigned parseGpuCount(std::string_view text);

/// For those who only choose a driver, and so need not mind the other variables.
DeviceChoice deviceChoiceFromEnvironment();

unsigned gpuCountFromEnvironment();

struct Settings {
  DeviceChoice choice = DeviceChoice::Auto;
  EngineChoice engine = EngineChoice::Auto;
  /// What the device presents itself as. If null, it follows the code that is loaded.
  const Target* target = nullptr;
  /// The warpSize property. If empty, it follows the code too.
  std::optional<unsigned> waveSize;
  unsigned threads = 1;
  /// How many GPUs the driver presents, and whether they can reach each other's memory.
  unsigned gpus = 1;
  bool hasPeers = true;
  bool verbose = false;
  /// It then reserves fewer addresses, so that a process can have hundreds.
  bool oneOfSeveral = false;

  // From a `lockstep` command above this process.
  std::string tool;
  std::string records;  ///< The folder for the tool's.
  /// For `check`: the kernels to watch, or all if it is empty. Names hold no line break.
  std::vector<std::string> kernels = {};
  uint64_t schedule = 0;     ///< See engine::Launch.
  std::string stopRequests;  ///< A StopSender's path.

  bool isChecked() const { return tool.ends_with("check"); }
  /// The tool is "debug" or "debug+check".
  bool isDebugged() const { return tool.starts_with("debug"); }

  /// Fails, naming the variable, on a value that means nothing.
  static Settings fromEnvironment();

  /// For a child of this process, which inherits the rest.
  Environment toEnvironment() const;
};

}  // namespace lockstep::device
