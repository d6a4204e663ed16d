// What a profiled process sends out, a line at a time. A kernel's record comes before those of its
// launches, and its module's before that.
#pragma once

#include <map>
#include <variant>

#include "ir/facts.h"
#include "lockstep/profile.h"

namespace lockstep::profile {

struct ModuleRecord {
  std::string hash;
  std::string image;
};

struct KernelRecord {
  struct Instruction {
    uint64_t position = 0;
    std::string text;
    SourceLocation source;
    ir::Cost cost;
    std::string errorBound;
  };

  uint64_t id = 0;  ///< Unique among all processes, as is a launch's.
  std::string name;
  std::string displayName;
  std::string target;
  std::string moduleHash;
  unsigned lanes = 32;
  std::vector<Instruction> instructions;
  std::vector<std::vector<uint32_t>> stretches;
};

struct LaunchRecord {
  uint64_t id = 0;
  uint64_t kernel = 0;
  /// A long launch is recorded now and then, in case its process is stopped.
  bool running = false;
  bool finished = false;
  std::array<uint32_t, 3> grid{}, block{};
  uint32_t sharedBytes = 0;
  uint32_t dynamicSharedBytes = 0;
  /// Each stretch's runs and lanes; then for each other count, its instruction, its word in
  /// Counters and its value. Empty if they are those of the kernel's last launch to end.
  std::vector<uint64_t> counts;
  std::map<uint32_t, WaveSample> samples;  ///< By instruction; only those that beat earlier ones.
  std::vector<FloatEvent> floatEvents;
};

using Record = std::variant<ModuleRecord, KernelRecord, LaunchRecord>;

std::string toLine(const Record& record);
Record parseRecord(std::string_view line);

}  // namespace lockstep::profile
