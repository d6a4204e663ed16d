// When the work of units ends, and who learns of it: groups and their waits, mbarriers, and the
// cluster's barrier.
#pragma once

#include "tools/check/races/races.h"

namespace lockstep::check {

class Completions {
 public:
  Completions(const Scene& scene, Ordering& ordering, Races& races)
      : scene_(scene), ordering_(ordering), races_(races) {}

  void beginBlock();

  /// Before a unit serves it.
  void request(const engine::Event& event);
  /// An operation that commits work or waits for it, in any pipe but that of single copies.
  void control(const engine::Event& event);

  /// Of the work that a lane of the request starts.
  Completion endOf(unsigned lane, const engine::UnitPlace* barrier);
  /// That work writes these bytes of global memory.
  void noteGlobalWrite(unsigned thread, uint64_t address, uint32_t bytes);

  void signal(const engine::UnitPlace& barrier, unsigned lane, bool isLate);
  void count(const engine::UnitPlace& barrier, bool isLate, bool endsPhase) const;
  void completeClusterBarrier();
  /// For the cluster's barrier, `barrier` is null.
  void pass(const engine::UnitPlace* barrier, uint64_t lanes);

  /// Whether the barrier has ended a phase of which this lane of the request knows nothing.
  bool hasMissedPhase(const engine::UnitPlace& barrier, unsigned lane) const;

  /// That of the wave's latest run of a product, or 0.
  uint32_t groupOf(unsigned wave, const ir::Operation& product) const;
  bool isRunning(unsigned wave, uint32_t group) const {
    return group > waves_[wave].endedProductGroups;
  }

 private:
  struct GlobalWrite {
    uint64_t address;
    uint32_t bytes;
    uint32_t group;
  };

  struct Thread {
    uint32_t bulkGroups = 0;
    uint32_t productCommits = 0;
    std::vector<GlobalWrite> writes;
  };

  struct Wave {
    uint32_t productGroups = 0;
    uint32_t endedProductGroups = 0;
    uint32_t loadWaits = 0;
    uint32_t storeWaits = 0;
    std::unordered_map<const ir::Operation*, uint32_t> groupOfProduct;
  };

  Completion completion(Completion::Kind kind, unsigned index, uint32_t time) const;
  void controlBulkCopies(const engine::Event& event, unsigned lane);
  PhasedBarrier& barrierAt(const engine::UnitPlace* place) const;
  const Clock& released();

  const Scene& scene_;
  Ordering& ordering_;
  Races& races_;
  std::vector<Thread> threads_;
  std::vector<Wave> waves_;

  // The request in hand.
  ir::Unit unit_{};
  unsigned wave_ = 0;
  uint64_t lanes_ = 0;
  Clock released_;
};

/// What a thread must do before it may take that work to be over.
std::string describeWait(const Completion& end);

}  // namespace lockstep::check
