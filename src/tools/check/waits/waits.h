// Finds registers, and values in shared memory, that are used before the wait that covers them.
#pragma once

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
  void accessShared(const Access& access);
  void arriveAtBarrier(const engine::Event& event);
  void passBarrier();

 private:
  struct SharedAccess {
    Counters::Ticket ticket;
    uint64_t lanes = 0;
    uint8_t bytes = 0;
    bool writes = false;
    bool isAtomic = false;
    std::array<uint32_t, 64> offsets;
  };

  struct Wave {
    Counters counters;
    std::vector<SharedAccess> outstanding;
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
  using Stragglers = std::unordered_map<uint64_t, Straggler>;  ///< By word.

  void report(const Access& access, unsigned lane, const Straggler& straggler) const;

  const Scene& scene_;
  std::vector<Wave> waves_;
  Stragglers arriving_;
  Stragglers passed_;
};

}  // namespace lockstep::check
