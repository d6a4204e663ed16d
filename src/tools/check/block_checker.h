// Hands each event of a block to the checkers that it concerns.
#pragma once

#include "tools/check/device_state.h"
#include "tools/check/memory/heap_calls.h"
#include "tools/check/races/async_copies.h"
#include "tools/check/races/selections.h"
#include "tools/check/sync/spins.h"
#include "tools/check/sync/warp_functions.h"
#include "tools/check/sync/warp_groups.h"
#include "tools/check/trial/screen.h"
#include "tools/check/uninitialized/uninitialized.h"
#include "tools/check/units/accumulators.h"
#include "tools/check/units/unit_accesses.h"
#include "tools/check/waits/waits.h"

namespace lockstep::check {

/// What the runners of one launch share.
struct LaunchState {
  Work& work;
  std::optional<Trial> trial = {};
  // These are not used in a trial.
  LaunchRaces races = {};
  uint64_t startedBlocks = 0;
};

class BlockChecker final : public ShadowedBlock {
 public:
  BlockChecker(DeviceState& device, CheckedKernel& kernel, const engine::Launch& launch,
               const engine::BlockState& block, LaunchState& state);

  void beginBlock(uint64_t block) override;
  void endBlock() override;
  uint64_t before(const engine::Event& event) override;
  void after(const engine::Event& event) override;
  void yielded(std::span<const engine::Standstill> standstills) override;
  void deadlocked(std::span<const engine::Standstill> standstills) override;

  void starts(unsigned lane, const engine::UnitPlace* barrier) override {
    units_.start(lane, barrier);
  }
  void uses(const engine::UnitPlace& place, uint32_t bytes, Use use) override {
    units_.use(place, bytes, use);
  }
  void copies(const engine::UnitPlace& from, const engine::UnitPlace& to, uint32_t bytes) override {
    units_.copy(from, to, bytes);
  }
  void signals(const engine::UnitPlace& barrier, unsigned lane, bool isLate) override;
  void counts(const engine::UnitPlace& barrier, bool isLate, bool endsPhase) override;
  void tests(const engine::UnitPlace* barrier, uint32_t lanes, bool passes) override;
  void clusterBarrierCompletes() override;

 private:
  /// What the build's notes have said about a wave's next accesses.
  struct Wave {
    Strength strength;
    uint64_t inHeapCall = 0;
  };

  uint64_t examine(const engine::Event& event, const CheckSite& site);
  uint64_t dispatch(const engine::Event& event, const CheckSite& site);
  uint64_t accessMemory(const engine::Event& event, const CheckSite& site);
  void checkAccess(const Access& access);
  bool isQuiet(const Access& load) const;
  void checkContents(const Access& access);
  void checkOrder(const Access& access);
  void signalHost(const Access& access, const Meaning& meaning);
  Strength strengthOf(const Access& access) const;
  bool isNote(const engine::Event& event, uint64_t address) const;
  void readNotes(const engine::Event& event, const CheckSite& site);
  void readNote(const engine::Event& event, const CheckSite& site, Note note);
  bool arePlainlyAtHome(const engine::Event& event, Note note);
  void readVariableNote(const engine::Event& event, Note note, const LaneAddresses& offsets,
                        uint64_t nameAddress);
  void startService(const engine::Event& event);
  void chooseTracedWaves();

  Scene scene_;
  Streams& streams_;
  LaunchState& state_;
  Trial::Part* part_;  ///< Null unless the launch is on trial.
  Footprint& footprint_;
  bool hasSignalledHost_ = false;
  Bounds bounds_;
  HeapCalls heap_;
  Uninitialized uninitialized_;
  Ordering ordering_;
  Races races_;
  std::optional<Screen> screen_;  ///< In its place, in a trial.
  Selections selections_;
  AsyncCopies copies_;
  Completions completions_;
  UnitAccesses units_;
  Accumulators accumulators_;
  Bypasses bypasses_;
  BlockBarriers barriers_;
  WarpFunctions warpFunctions_;
  WarpGroups warpGroups_;
  Spins spins_;
  Waits waits_;
  std::vector<Wave> waves_;
  std::vector<bool> isDeclared_;  ///< By site: its note has been read, and will say nothing new.
  unsigned requestingWave_ = 0;
};

}  // namespace lockstep::check
