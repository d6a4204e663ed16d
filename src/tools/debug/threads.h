// Where the threads of a block stand, and which variables they have declared.
#pragma once

#include "support/check_notes.h"
#include "tools/debug/kernel_map.h"

namespace lockstep::debug {

struct Thread {
  /// One that has not been inlined.
  struct Call {
    uint32_t statement = DebugInfo::kNone;
    uint32_t firstVariable = 0;
    bool hasPassedLoopHead = false;  ///< Since it came to its line.
  };

  struct Variable {
    uint32_t index = 0;
    uint64_t address = 0;
  };

  std::vector<Call> calls;
  std::vector<Variable> variables;
  uint32_t site = DebugInfo::kNone;  ///< Its last Mark, unless Wave::lanes has it.
};

struct Wave {
  std::byte* registers = nullptr;
  const engine::WaveMemory* memory = nullptr;
  uint32_t site = DebugInfo::kNone;  ///< Its last Mark.
  uint64_t lanes = 0;                ///< Those that were active there.
  uint64_t exited = 0;
  /// For each of the counters' queues, the accesses that no wait has covered.
  std::array<unsigned, ir::kQueueCount> outstanding{};
  bool hasSplitCounters = false;
};

/// Lanes that have come to a new line.
struct Arrival {
  uint64_t lanes = 0;
  uint64_t returned = 0;  ///< The others that have come back from an inlined call.
  uint32_t statement = 0;
  /// By lane: the first of the statement's places that is new, and the first whose call is.
  std::array<uint8_t, 64> newLine, newCall;
};

class Threads {
 public:
  Threads(KernelMap& map, const engine::Launch& launch, const engine::BlockState& state);

  void beginBlock(uint64_t index);
  void mark(const engine::Event& event);
  void enter(unsigned wave, uint64_t lanes);
  void leave(unsigned wave, uint64_t lanes);
  void declare(unsigned wave, unsigned lane, Thread::Variable variable);
  Arrival arrive(unsigned wave, uint64_t lanes, uint32_t statement);

  /// The number of its frames, with the inlined ones.
  unsigned depthOf(uint32_t thread) const;
  /// That of the instruction at which it stands, or null before its first.
  const Site* siteOf(uint32_t thread) const;
  bool hasExited(uint32_t thread) const;

  KernelMap& map;
  const engine::Launch& launch;
  const engine::BlockState& state;
  const unsigned width;
  std::optional<uint64_t> block;  ///< None between blocks.
  std::vector<Wave> waves;
  std::vector<Thread> threads;

 private:
  void count(Wave& wave) const;
};

}  // namespace lockstep::debug
