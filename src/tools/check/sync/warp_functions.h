// The masks of __syncwarp, shuffles and votes: what they order, and whether they are right.
#pragma once

#include "support/check_notes.h"
#include "tools/check/access.h"
#include "tools/check/sync/block_barriers.h"

namespace lockstep::check {

class WarpFunctions {
 public:
  WarpFunctions(const Scene& scene, Ordering& ordering, const BlockBarriers& barriers,
                Bypasses& bypasses)
      : scene_(scene),
        ordering_(ordering),
        barriers_(barriers),
        bypasses_(bypasses),
        waves_(scene.waves) {}

  void beginBlock();

  // Where lanes wait for one another.
  void arrive(const engine::Event& event, const CheckSite& site);
  void depart(const engine::Event& event, const CheckSite& site);

  // Where they cannot, and the build's notes give the masks.
  void announce(const engine::Event& event, const CheckSite& site, Note note,
                const LaneAddresses& masks);
  void synchronise(const engine::Event& event);

  /// Gives the lanes of a shuffle that read one which takes no part.
  uint64_t shuffle(const engine::Event& event, const CheckSite& site);

  /// Reports the waiting lanes' masks, if that is why they can never go on.
  void explainDeadlock(std::span<const engine::Standstill> standstills) const;

 private:
  struct Wave {
    std::array<uint64_t, 64> masks;
    uint64_t waiting = 0;
    uint64_t present = 0;             ///< At the latest function.
    const CheckSite* site = nullptr;  ///< Its note, if it had one.
    bool awaitsSync = false;          ///< That note was for a __syncwarp that is still to come.
  };

  void checkOwnBits(unsigned wave, uint64_t lanes, const CheckSite& site) const;
  void checkAttendance(unsigned wave, uint64_t present, const CheckSite& site);
  void order(unsigned wave, uint64_t present, bool ordersWrites);
  void report(unsigned wave, uint64_t lanes, const CheckSite& site,
              const std::string& problem) const;

  const Scene& scene_;
  Ordering& ordering_;
  const BlockBarriers& barriers_;
  Bypasses& bypasses_;
  std::vector<Wave> waves_;
};

}  // namespace lockstep::check
