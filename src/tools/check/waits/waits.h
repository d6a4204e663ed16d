// Finds registers, and values in memory, that are used before the wait that covers them.
#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "tools/check/access.h"
#include "tools/check/scene.h"
#include "tools/check/waits/counters.h"

namespace lockstep::check {

class Waits {
 public:
  explicit Waits(const Scene& scene);

  void beginBlock();
  void instruction(const engine::Event& event);
  /// Waves on one compute unit see each other's global stores in order, without a wait.
  void access(const Access& access) {
    if (waves_.size() > 1 && scene_.kernel.plan.hasBarriers() &&
        (access.space == ir::Space::Shared || scene_.kernel.spansProcessors))
      track(access);
  }
  void arriveAtBarrier(const engine::Event& event);
  void passBarrier();

 private:
  struct Unfinished {
    Counters::Ticket ticket;
    uint64_t lanes = 0;
    uint8_t bytes = 0;
    bool writes = false;
    bool isAtomic = false;
    uint64_t base = 0;  ///< It makes the addresses generic.
    LaneAddresses addresses;
  };

  struct Wave {
    Counters counters;
    std::array<std::deque<Unfinished>, 2> outstanding;  ///< In shared and in global memory.
  };

  /// An access that its wave took into a barrier unfinished.
  struct Straggler {
    uint32_t origin = 0;
    uint32_t barrier = 0;
    unsigned thread = 0;
    unsigned bytes = 0;  ///< Of the word.
    bool writes = false;
    bool isAtomic = false;
    std::string cure;
  };
  using Stragglers = std::unordered_map<uint64_t, Straggler>;  ///< By generic address, in words.

  void track(const Access& access);
  void report(const Access& access, unsigned lane, const Straggler& straggler) const;

  const Scene& scene_;
  std::vector<Wave> waves_;
  Stragglers arriving_;
  Stragglers passed_;
};

}  // namespace lockstep::check
