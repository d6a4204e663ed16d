// Counts what the memory instructions of one launch ask for, and takes it through the caches.
#pragma once

#include "tools/profile/address_map.h"
#include "tools/profile/banks.h"
#include "tools/profile/footprint.h"
#include "tools/profile/lane_pattern.h"
#include "tools/profile/memory_system.h"
#include "tools/profile/plan.h"
#include "tools/profile/tally.h"

namespace lockstep::profile {

/// What one launch at a time needs, and is too large to make for each.
struct Workspace {
  explicit Workspace(const Hardware& gpu) : caches(gpu) {}

  MemorySystem caches;
  Banks banks;
  Footprint global;
  Footprint local;
  std::vector<Line> lines;
};

/// Where a block runs in the model.
struct Placement {
  uint64_t block = 0;
  uint32_t processor = 0;
  MemorySystem::Route route{};
};

class AccessMeter {
 public:
  AccessMeter(const Plan& plan, const engine::Launch& launch, unsigned width, uint32_t processors,
              Workspace& workspace, AddressMap& addresses, Tally& tally);

  LOCKSTEP_EACH_SIMD_LEVEL void access(const Probe& probe, const engine::Event& event,
                                       const Placement& placement);
  void loadScalar(const Probe& probe, const engine::Event& event, const Placement& placement);

  /// What a unit does to global memory for one instruction is one request, which stays open.
  void accessForUnit(const Probe& probe, const Placement& placement, ir::Opcode opcode,
                     uint64_t address, uint32_t bytes);

  /// Whether the request of a spread instruction waits to be closed.
  bool hasOpenRequest() const { return spread_.placement != nullptr; }
  void closeOpenRequest();

 private:
  /// Neighbouring lanes whose bytes touch or overlap.
  struct Run {
    uint64_t distance = 0;  ///< From the first lane's address.
    uint32_t bytes = 0;
  };

  struct SharedMemo {
    LanePattern<uint32_t> pattern;
    uint32_t misalignment = 0;
    BankUse use;
  };

  struct GlobalMemo {
    LanePattern<uint64_t> pattern;
    AddressMap::Region region;
    uint32_t runCount = 0;
    std::array<Run, 64> runs;
  };

  /// One run of a memory operation.
  struct Access {
    const Probe& probe;
    const engine::Event& event;
    const Placement& placement;
  };

  /// The operation that has added to a request most recently.
  struct Request {
    const Probe* probe = nullptr;
    const ir::Operation* operation = nullptr;
    uint64_t lanes = 0;
    uint32_t laneAccesses = 0;
    ir::Opcode opcode = ir::Opcode::Load;
  };

  struct SpreadRequest {
    const Placement* placement = nullptr;
    unsigned wave = 0;
    Request shared;
    std::array<uint32_t, 64> sharedAddresses{};
  };

  /// Serves the lanes whose generic addresses are shared or local, and gives the others.
  uint64_t accessWindows(const Access& access, const uint64_t* addresses);
  void accessShared(const Access& access, const uint32_t* addresses, uint64_t lanes);
  void accessGlobal(const Access& access, const uint64_t* addresses, uint64_t lanes);
  LOCKSTEP_EACH_SIMD_LEVEL void accessLocal(const Access& access, const uint32_t* addresses,
                                            uint64_t lanes);
  void gatherShared(const Access& access, const uint32_t* addresses, uint64_t lanes);
  void countShared(const Probe& probe, ir::Opcode opcode, const BankUse& use, bool opens);
  void closeGlobal(const Placement& placement, const Access* last);
  static void findRuns(GlobalMemo& memo, const uint64_t* addresses, uint64_t lanes, unsigned bytes);
  void sampleGlobal(const Access& access, uint32_t sectors);
  void sampleShared(const Request& request, uint64_t block, unsigned wave,
                    const uint32_t* addresses, uint32_t passes);

  template <class Memo>
  static Memo& memoAt(std::unique_ptr<Memo>& slot) {
    if (!slot) slot = std::make_unique<Memo>();
    return *slot;
  }

  const engine::Launch& launch_;
  unsigned width_;
  uint32_t processors_;
  Workspace& workspace_;
  AddressMap& addresses_;
  Tally& tally_;
  std::vector<std::unique_ptr<SharedMemo>> sharedMemos_;  ///< By Probe::access.
  std::vector<std::unique_ptr<GlobalMemo>> globalMemos_;
  std::vector<AddressMap::Region> scalarRegions_;
  uint64_t lastScalarLine_ = 0;
  Request global_;
  SpreadRequest spread_;
  std::optional<uint32_t> firstLocalLine_;
};

}  // namespace lockstep::profile
