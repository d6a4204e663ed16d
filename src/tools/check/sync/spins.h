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
  Spins(const Scene& scene, DeviceProgress& device)
      : scene_(scene), device_(device), awaited_(scene.waves) {}
  /// Reports a spin that the end of the program has cut short.
  ~Spins();
  Spins(const Spins&) = delete;
  Spins& operator=(const Spins&) = delete;

  void beginBlock();
  void endBlock();

  bool isTracing() const { return tracing_; }
  bool circles() const { return repeats_ != 0; }
  void trace(const engine::Event& event, const CheckSite& site);
  void noteGlobalRead() { readsGlobalMemory_ = true; }

  void noteProgress() { device_.note(); }
  /// The wave has found that the mbarrier's phase is not over.
  void noteFailedTest(unsigned wave, const engine::UnitPlace& barrier, bool missedPhase);

  void forgetTest(unsigned wave) { awaited_[wave].reset(); }

  /// Names the places at which the waves stand.
  void reportDeadlock(std::span<const engine::Standstill> standstills) const;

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

  struct Awaited {
    uint32_t offset = 0;
    ir::BarrierWord word{};
    bool missedPhase = false;
  };

  bool hasWaitedLongEnough() const;
  /// The mbarrier that these lanes wait for, or null.
  const Awaited* awaitedAt(const engine::Standstill& at) const;
  /// Lowest for the lanes that are likeliest to be the cause of a deadlock.
  int remoteness(const engine::Standstill& at) const;
  std::string activityAt(const engine::Standstill& at) const;

  const Scene& scene_;
  DeviceProgress& device_;
  std::vector<std::optional<Awaited>> awaited_;  ///< By wave.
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
