// Compares the accesses of units with one another and with those of threads.
#pragma once

#include "tools/check/races/async_copies.h"
#include "tools/check/races/races.h"
#include "tools/check/units/completions.h"

namespace lockstep::check {

class UnitAccesses {
 public:
  using Use = engine::UnitObserver::Use;

  UnitAccesses(const Scene& scene, Bounds& bounds, Ordering& ordering, Races& races,
               const AsyncCopies& copies, Completions& completions, Footprint& footprint)
      : scene_(scene),
        bounds_(bounds),
        ordering_(ordering),
        races_(races),
        copies_(copies),
        completions_(completions),
        footprint_(footprint) {}

  void beginBlock() { mapsAcquiredAt_ = 0; }
  /// Reports what may still be using the block's shared memory.
  void endBlock();

  /// For every access of threads to shared memory.
  void access(const Access& access);
  void proxyFence(const engine::Event& event);

  // A request, and what its unit does.
  void request(const engine::Event& event, const CheckSite& site);
  void start(unsigned lane, const engine::UnitPlace* barrier);
  void use(const engine::UnitPlace& place, uint32_t bytes, Use use);
  void copy(const engine::UnitPlace& from, const engine::UnitPlace& to, uint32_t bytes);
  void useBarrier(const engine::UnitPlace& barrier, unsigned lane);

 private:
  /// Whoever makes an access now.
  struct Accessor {
    const CheckSite& site;
    unsigned thread;
    bool writes;
    const UnitWork* work;  ///< Null for a thread's own access.
  };

  void useGlobal(uint64_t address, uint32_t bytes, Use use);
  void useShared(const engine::UnitPlace& place, uint32_t bytes, Use use);
  void useTensor(const engine::UnitPlace& place, uint32_t bytes, Use use);
  void useTensorMap(uint64_t address, uint32_t bytes);
  void noteVisit(BlockShadow& holder, const Stamp& stamp) const;
  void compare(const Accessor& now, const WorkCell& cell, const engine::UnitPlace& place);
  void record(WorkCell& cell, bool writes);
  void requireProxyFence(const Stamp& write, const engine::UnitPlace& place);
  std::pair<Definedness*, uint64_t> contentsAt(const engine::UnitPlace& place);
  std::string describe(const engine::UnitPlace& place) const;
  FindingPlace placeOf(const UnitWork& work) const;
  void reportRace(const Accessor& now, const UnitWork& old, bool oldWrites,
                  const engine::UnitPlace& place) const;
  void reportUninitialized(const engine::UnitPlace& place, const char* use) const;

  const Scene& scene_;
  Bounds& bounds_;
  Ordering& ordering_;
  Races& races_;
  const AsyncCopies& copies_;
  Completions& completions_;
  Footprint& footprint_;
  uint32_t mapsAcquiredAt_ = 0;  ///< The block's time, or 0.

  const CheckSite* site_ = nullptr;
  unsigned wave_ = 0;
  uint32_t requestTime_ = 0;
  UnitWork work_;
};

}  // namespace lockstep::check
