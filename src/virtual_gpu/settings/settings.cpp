#include "virtual_gpu/settings/settings.h"

#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <optional>

#include <array>
#include "support/bits.h"
#include "support/error.h"
#include "support/installation.h"
#include "support/text.h"

namespace lockstep::device {
namespace {

constexpr unsigned kMostThreads = 1024;

std::optional<std::string_view> variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

// In the order of their enumerations.
constexpr std::array<std::string_view, 3> kDevices{"auto", "gpu", "virtual"};
constexpr std::array<std::string_view, 4> kEngines{"auto", "interpreter", "jit", "jit-only"};

unsigned parseWaveSize(std::string_view text) {
  if (text != "32" && text != "64") fail("LOCKSTEP_WAVE_SIZE is '{}'; choose 32 or 64", text);
  return text == "32" ? 32 : 64;
}

unsigned parseThreads(std::string_view text) {
  const unsigned threads = parseInteger<unsigned>(text).value_or(0);
  if (threads == 0 || threads > kMostThreads) {
    fail("LOCKSTEP_THREADS is '{}'; choose a number from 1 to {}", text, kMostThreads);
  }
  return threads;
}

/// A container may see all of the machine's cores and be given the time of only a few.
unsigned usableCores() {
  cpu_set_t allowed;
  uint64_t cores = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  uint64_t quota = 0;
  uint64_t period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && quota != 0 && period != 0) {
    cores = std::min(cores, divideRoundingUp(quota, period));
  }
  return cores;
}

}  // namespace

DeviceChoice parseDeviceChoice(std::string_view text) {
  const auto* found = std::ranges::find(kDevices, text);
  if (found == kDevices.end()) fail("unknown device '{}'; choose auto, gpu or virtual", text);
  return static_cast<DeviceChoice>(found - kDevices.begin());
}

EngineChoice parseEngine(std::string_view text) {
  const auto* found = std::ranges::find(kEngines, text);
  if (found == kEngines.end())
    fail("LOCKSTEP_ENGINE is '{}'; choose auto, interpreter, jit or jit-only", text);
  return static_cast<EngineChoice>(found - kEngines.begin());
}

unsigned parseGpuCount(std::string_view text) {
  const unsigned count = parseInteger<unsigned>(text).value_or(0);
  if (count == 0 || count > kMostGpus)
    fail("there cannot be '{}' devices; choose a number from 1 to {}", text, kMostGpus);
  return count;
}

// Only the virtual GPU can be had several times.
DeviceChoice deviceChoiceFromEnvironment() {
  return parseDeviceChoice(
      variable("LOCKSTEP_DEVICE").value_or(variable("LOCKSTEP_DEVICES") ? "virtual" : "auto"));
}

unsigned gpuCountFromEnvironment() {
  return parseGpuCount(variable("LOCKSTEP_DEVICES").value_or("1"));
}

Settings Settings::fromEnvironment() {
  Settings settings{.choice = deviceChoiceFromEnvironment(),
                    .tool = environmentVariable("LOCKSTEP_TOOL"),
                    .records = environmentVariable("LOCKSTEP_RECORDS"),
                    .stopRequests = environmentVariable("LOCKSTEP_STOP_REQUESTS")};
  if (const auto text = variable("LOCKSTEP_ENGINE")) settings.engine = parseEngine(*text);
  if (const auto text = variable("LOCKSTEP_TARGET")) settings.target = &requireTarget(*text);
  if (const auto text = variable("LOCKSTEP_WAVE_SIZE")) settings.waveSize = parseWaveSize(*text);
  settings.gpus = gpuCountFromEnvironment();
  settings.hasPeers = variable("LOCKSTEP_PEERS") != "0";
  const auto threads = variable("LOCKSTEP_THREADS");
  settings.threads = threads ? parseThreads(*threads) : usableCores();
  if (const auto text = variable("LOCKSTEP_KERNELS")) {
    for (const std::string_view name : split(*text, '\n')) settings.kernels.emplace_back(name);
  }
  settings.schedule =
      parseInteger<uint64_t>(variable("LOCKSTEP_SCHEDULE").value_or("")).value_or(0);
  settings.verbose = variable("LOCKSTEP_VERBOSE").value_or("0") != "0";
  return settings;
}

Environment Settings::toEnvironment() const {
  Environment environment{{"LOCKSTEP_DEVICE", std::string(kDevices[static_cast<size_t>(choice)])},
                          {"LOCKSTEP_ENGINE", std::string(kEngines[static_cast<size_t>(engine)])},
                          {"LOCKSTEP_TARGET", target != nullptr ? std::string(target->name) : ""},
                          {"LOCKSTEP_WAVE_SIZE", waveSize ? std::to_string(*waveSize) : ""},
                          {"LOCKSTEP_DEVICES", gpus != 1 ? std::to_string(gpus) : ""},
                          {"LOCKSTEP_PEERS", hasPeers ? "" : "0"},
                          {"LOCKSTEP_VERBOSE", verbose ? "1" : ""},
                          {"LOCKSTEP_TOOL", tool},
                          {"LOCKSTEP_RECORDS", records},
                          {"LOCKSTEP_KERNELS", join(kernels, "\n")},
                          {"LOCKSTEP_SCHEDULE", schedule != 0 ? std::to_string(schedule) : ""},
                          {"LOCKSTEP_STOP_REQUESTS", stopRequests}};
  // NVIDIA's own NVTX headers then pass their memory annotations on.
  if (isChecked() && !variable("NVTX_INJECTION64_PATH"))
    environment["NVTX_INJECTION64_PATH"] = privateLibraryFolder() / "libcuda.so.1";
  std::erase_if(environment, [](const auto& entry) { return entry.second.empty(); });
  return environment;
}

}  // namespace lockstep::device
