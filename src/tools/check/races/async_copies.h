// cp.async. The engine copies at once, but hardware may do so at any time until the thread waits.
#pragma once

#include <deque>

#include "tools/check/races/races.h"

namespace lockstep::check {

class AsyncCopies {
 public:
  AsyncCopies(const Scene& scene, const Bounds& bounds, Races& races)
      : scene_(scene), bounds_(bounds), races_(races) {}

  void beginBlock();

  /// For every access to shared memory.
  void access(const Access& access) {
    if (!byWord_.empty() && access.holder == scene_.shadow) checkAgainstCopies(access);
    if (access.event.operation.access.isAsynchronous) start(access);
  }

  void checkAgainstCopies(const CheckSite& site, unsigned thread, uint32_t offset, uint32_t bytes,
                          bool writes) const;

  /// An instruction that commits copies or waits for them.
  void control(const engine::Event& event);

 private:
  struct Copy {
    const CheckSite* site = nullptr;
    uint64_t group = 0;
    uint32_t offset = 0;
    uint16_t bytes = 0;
    uint16_t thread = 0;
  };

  struct Thread {
    uint64_t committed = 0;
    std::deque<Copy> copies;
  };

  void start(const Access& access);
  void checkAgainstCopies(const Access& access) const;
  void complete(const Copy& copy);

  const Scene& scene_;
  const Bounds& bounds_;
  Races& races_;
  std::vector<Thread> threads_;
  std::vector<Copy> byWord_;  ///< The copy that is on its way there.
};

}  // namespace lockstep::check
