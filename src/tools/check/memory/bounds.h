// Finds the memory that each lane of an access touches, and reports the lanes that touch none.
#pragma once

#include <vector>

#include "support/bits.h"
#include "support/check_notes.h"
#include "tools/check/access.h"
#include "tools/check/memory/regions.h"
#include "tools/check/memory/variables.h"
#include "tools/check/scene.h"

namespace lockstep::check {

class Bounds {
 public:
  /// `serial` is that of the launch's command.
  Bounds(const Scene& scene, const Regions& regions, uint64_t serial = 0);

  void beginBlock();

  /// Calls `visit` with each Access of the event that is in bounds, and gives the other lanes.
  /// The heap is open to the `privileged` lanes.
  template <class Visit>
  uint64_t split(const engine::Event& event, const CheckSite& site, LaneAddresses& addresses,
                 const Spread& spread, uint64_t lanes, uint64_t privileged, Visit visit) {
    const ir::Access& how = event.operation.access;
    const uint64_t all = lanes;
    uint64_t refused =
        (spread.lowBits & (how.alignment - 1)) != 0 ? refuseMisaligned(event, addresses, lanes) : 0;
    if (strays_.lanes != 0) refused |= takeStrays(event, addresses, lanes);
    if (how.space == ir::Space::Generic) refused |= refuseStrayBases(event, addresses, lanes);
    for (lanes &= ~refused; lanes != 0;) {
      Access access{event, site, how.space, lanes, addresses, nullptr, nullptr, spread};
      if (lanes != all) access.narrowTo(lanes);
      const uint64_t claimed = claim(access, addresses);
      const uint64_t wrong = claimed & ~access.lanes ? claimed : findForbidden(access, privileged);
      if (wrong != 0) {
        report(access, wrong);
        access.narrowTo(access.lanes & ~wrong);
      }
      if (access.lanes != 0) visit(access);
      refused |= wrong;
      lanes &= ~claimed;
    }
    return refused;
  }

  /// Reports a unit's access unless it is in bounds.
  bool checkRange(const CheckSite& site, unsigned thread, ir::Space space, uint64_t address,
                  uint32_t bytes, bool writes);
  void reportExited(const CheckSite& site, unsigned thread, const engine::BlockState& holder,
                    std::string_view access) const;

  /// True if it has a red zone that was not known.
  bool declareShared(uint32_t offset, Note note, uint64_t nameAddress);
  void declareLocal(unsigned thread, uint32_t offset, Note note, uint64_t nameAddress);
  void endLocal(unsigned thread, uint32_t offset, Note note);

  /// The build's own test of a variable's bounds, or of an alignment, has failed.
  void reportOverrun(const engine::Event& event, uint64_t lanes, Note note, int64_t offset,
                     uint64_t nameAddress);
  void reportMisaligned(const engine::Event& event, uint64_t lanes, unsigned bytes, bool writes,
                        unsigned alignment, uint64_t address) const;

  /// Quick, and false where checkPointers() is needed. All lanes have the same `base`.
  bool arePlainlyAtHome(uint64_t lanes, Note note, const uint64_t* addresses, uint64_t base) {
    KnownHome& known = homes_[base * 0x9e3779b97f4a7c15 >> 60];
    if (known.base != base) known = {base, homeOf(base).range};
    strays_.lanes = 0;
    return areAlignedWithin(addresses, lanes, known.range, note.size);
  }
  bool hasStrays() const { return strays_.lanes != 0; }
  /// The widest range around an allowed access in which all are, for as long as the block runs.
  engine::Range allowedAround(const Access& access) const;
  /// The lanes are about to use `addresses`, which they derived from `bases`.
  void checkPointers(const engine::Event& event, uint64_t lanes, Note note,
                     const LaneAddresses& addresses, const LaneAddresses& bases);

  /// The live region that holds `address`, or null.
  Region* regionAt(uint64_t address);

  bool knowsHeap() const { return regions_.knowsHeap() && !scene_.kernel.lanesInStep(); }
  /// The text in global memory at `address`; empty if there is no memory.
  std::string stringAt(uint64_t address) const;

  /// As in "at offset 8 in the 64-byte variable 'tile' in shared memory".
  Diagnosis locate(ir::Space space, uint64_t address, unsigned bytes) const;

 private:
  /// Lanes whose next access has already been reported.
  struct Strays {
    uint64_t lanes = 0;
    LaneAddresses addresses;
  };

  struct KnownHome {
    uint64_t base = 0;
    engine::Range range{0, ~uint64_t{0}};
  };
  struct Home {
    engine::Range range{0, ~uint64_t{0}};
    const Region* region = nullptr;
    std::shared_ptr<const Piece> piece = {};
  };

  uint64_t refuseMisaligned(const engine::Event& event, const LaneAddresses& addresses,
                            uint64_t lanes) const;
  uint64_t refuseStrayBases(const engine::Event& event, const LaneAddresses& addresses,
                            uint64_t lanes);
  uint64_t takeStrays(const engine::Event& event, const LaneAddresses& addresses, uint64_t lanes);
  /// Narrows `access` to the lanes in the same memory as its first, and gives those. If the first
  /// is in none, it gives that lane and leaves `access` without lanes.
  uint64_t claim(Access& access, LaneAddresses& addresses);
  uint64_t findForbidden(const Access& access, uint64_t privileged) const;
  bool meetsSharedZone(uint64_t begin, uint64_t end) const;
  void report(const Access& access, uint64_t lanes);
  /// What a pointer was made for, if all that is derived from it must stay there.
  Home homeOf(uint64_t base);
  void reportStray(const engine::Event& event, unsigned lane, Note note, uint64_t address,
                   const Home& home);
  void countRefusal(const engine::Event& event, uint64_t address);
  void setLocalZone(unsigned thread, uint64_t offset, uint64_t bytes, bool forbidden);

  const Scene& scene_;
  const Regions& regions_;
  uint64_t serial_;
  std::vector<std::shared_ptr<Region>> recent_;
  Variables sharedVariables_;
  Variables localVariables_;
  std::vector<engine::Range> sharedZones_;  ///< The red ones, in order.
  std::vector<uint8_t> localZones_;         ///< By thread and byte.
  std::array<KnownHome, 16> homes_;
  Strays strays_;
  uint64_t refusals_ = 0;
};

}  // namespace lockstep::check
