// Deadlock, and spins that nothing can end.
//
// A block that keeps yielding is traced: all that its branches depend on is hashed, turn by turn.
// If the hashes repeat, it is going in circles. That is a deadlock once every other block on the
// device does the same, no more can start, and the host cannot be expected to step in.
#pragma once

#include <atomic>
#include <chrono>
#include <unordered_set>
#include <vector>

#include "tools/check/scene.h"

namespace lockstep::check {

/// Names the places at which a block's waves stand.
void reportDeadlock(const Scene& scene, std::span<const engine::Standstill> standstills);

/// What the blocks of all launches share.
struct DeviceProgress {
  using Clock = std::chrono::steady_clock;

  /// Something has happened that could end a spin.
  void note() {
    ++epoch;
    circlingBlocks = 0;
  }

  uint64_t epoch = 0;
  uint64_t runningBlocks = 0;
  uint64_t unstartedBlocks = 0;
  uint64_t circlingBlocks = 0;  ///< Those that have done nothing new in this epoch.
  Clock::time_point allCirclingSince;
  std::atomic<int> waitingHostThreads = 0;
};

class Spins {
 public:
  Spins(const Scene& scene, DeviceProgress& device) : scene_(scene), device_(device) {}
  /// Reports a spin that the end of the program has cut short.
  ~Spins();
  Spins(const Spins&) = delete;
  Spins& operator=(const Spins&) = delete;

  void beginBlock();
  void endBlock();

  bool isTracing() const { return tracing_; }
  void trace(const engine::Event& event, const CheckSite& site);
  void noteGlobalRead() { readsGlobalMemory_ = true; }

  /// Ends the launch if it can never finish.
  void yielded(std::span<const engine::Standstill> standstills);

 private:
  /// The hashes of recent turns.
  struct Circle {
    /// True if this turn was like an earlier one.
    bool closeTurn();

    uint64_t hash = 0;
    std::unordered_set<uint64_t> earlier;
  };

  bool hasWaitedLongEnough() const;

  const Scene& scene_;
  DeviceProgress& device_;
  bool running_ = false;
  bool tracing_ = false;
  bool readsGlobalMemory_ = false;
  uint64_t turns_ = 0;
  uint64_t nextTrace_ = 0;
  unsigned novelTurns_ = 0;
  uint64_t epoch_ = 0;
  uint64_t repeats_ = 0;  ///< In that epoch.
  Circle branches_;
  Circle exits_;
  bool onlyExitsRepeat_ = false;
  std::vector<engine::Standstill> standstills_;
};

}  // namespace lockstep::check
