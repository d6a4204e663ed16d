// cp.async. The engine copies at once, but hardware may do so at any time until the thread waits.
#pragma once

#include <deque>
#include <functional>

#include "tools/check/memory/bounds.h"

namespace lockstep::check {

class AsyncCopies {
 public:
  using OnCompletion =
      std::function<void(const CheckSite& site, unsigned thread, uint32_t offset, unsigned bytes)>;

  AsyncCopies(const Scene& scene, const Bounds& bounds, OnCompletion onCompletion)
      : scene_(scene), bounds_(bounds), onCompletion_(std::move(onCompletion)) {}

  void beginBlock();

  bool areNone() const { return byWord_.empty(); }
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
  OnCompletion onCompletion_;
  std::vector<Thread> threads_;
  std::vector<Copy> byWord_;  ///< The copy that is on its way there.
};

}  // namespace lockstep::check
