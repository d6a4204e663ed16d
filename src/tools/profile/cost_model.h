// A rough measure of work, by which lines and advice are ranked. It adds up what a GPU would partly
// overlap, and knows nothing of latency, so it is never shown as a time.
#pragma once

#include "lockstep/profile.h"
#include "target/hardware.h"

namespace lockstep::profile {

inline double flopsOf(const Counters& counters) {
  return counters.halfFlops + counters.singleFlops + counters.doubleFlops + counters.matrixFlops;
}

/// Costs are in units of one single-precision instruction of 32 lanes.
class CostModel {
 public:
  static constexpr double kSpecialInstruction = 4;
  static constexpr double kSharedPass = 2;
  static constexpr double kAtomicCollision = 2;

  CostModel(const Hardware& gpu, unsigned lanes) : gpu_(gpu), lanes_(lanes) {}

  double total(const Counters& counters) const;

  /// Of the slots that this many lanes take in vector instructions.
  static double ofLanes(double lanes) { return lanes / 32; }
  /// Beyond what single precision would cost.
  double ofDoubles(const Counters& counters) const;
  /// Of global and local accesses, as far as L2.
  double ofSectors(const Counters& counters) const;

  // At the whole GPU's peak rates.
  double nanosecondsOfFlops(const Counters& counters) const;
  double nanosecondsInL2(const Counters& counters) const;
  double nanosecondsInDram(const Counters& counters) const;

  Roofline roofline(const Counters& counters) const;

 private:
  /// Of what takes the whole GPU this long.
  double ofNanoseconds(double nanoseconds) const {
    return nanoseconds * gpu_.gigaflops.singles / 64;
  }

  const Hardware& gpu_;
  unsigned lanes_;
};

}  // namespace lockstep::profile
