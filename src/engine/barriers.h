#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace lockstep::engine {

/// The barriers of one block, as ir::Opcode::Barrier defines them.
class Barriers {
 public:
  static constexpr unsigned kCount = 16;
  static constexpr unsigned kMaxWaves = 32;

  struct Tally {
    uint32_t votes = 0;
    uint32_t threads = 0;
  };

  /// Starts a block in which every thread is live.
  void reset(unsigned threads, unsigned lanesPerWave);

  uint64_t liveLanes(unsigned wave) const { return live_[wave]; }

  /// Whether the operands name a barrier, and a count that is whole waves.
  bool isValid(uint32_t barrier, uint32_t threads) const;

  /// `votes` are the arriving lanes that vote true. If `waits`, ask released() until it answers.
  void arrive(unsigned wave, uint64_t lanes, uint32_t barrier, uint32_t threads, uint64_t votes,
              bool waits);

  /// Threads that have exited are not waited for, so this may complete a barrier.
  void retire(unsigned wave, uint64_t lanes);

  /// The outcome, once the barrier at which these lanes last arrived has completed.
  std::optional<Tally> released(unsigned wave, uint64_t lanes, uint32_t barrier) const;

 private:
  std::array<uint64_t, kMaxWaves> live_{};
};

}  // namespace lockstep::engine
