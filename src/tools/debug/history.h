// What it takes to run a launch again, with the same outcome.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "virtual_gpu/engine/launch.h"

namespace lockstep::debug {

class History {
 public:
  explicit History(const engine::MemoryMap& memory) : memory_(memory) {}

  /// These bytes of global memory are about to be written.
  void save(uint64_t address, uint64_t bytes);
  /// Gives what the clock said at this point the first time.
  uint64_t readClock(uint64_t now);
  /// Global memory is then as it was at the launch's start.
  void rewind();

  /// What the launch has done that cannot be undone; empty if nothing.
  std::string obstacle;

 private:
  static constexpr uint64_t kLineBytes = 64;

  /// Only what the launch writes is put back, since the host may be using the rest.
  struct Line {
    uint64_t saved = 0;
    std::array<std::byte, kLineBytes> bytes;
  };

  const engine::MemoryMap& memory_;
  engine::Range range_;
  std::unordered_map<std::byte*, Line> lines_;
  std::pair<std::byte* const, Line>* lastLine_ = nullptr;
  std::vector<uint64_t> clocks_;
  size_t nextClock_ = 0;
};

}  // namespace lockstep::debug
