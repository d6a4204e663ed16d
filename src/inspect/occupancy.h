#pragma once

#include "lockstep/inspect.h"
#include "target/target.h"

namespace lockstep::inspection {

/// What a kernel asks of a processor.
struct Demand {
  unsigned registers = 0;          ///< 0 if unknown.
  unsigned reservedRegisters = 0;  ///< What an RDNA3 descriptor asks for, which may be more.
  uint64_t sharedBytes = 0;
  unsigned blockThreads = 0;  ///< If 0, the size up to maxBlockThreads that gives the most waves.
  unsigned maxBlockThreads = 1024;
  unsigned lanes = 32;
  bool wgpMode = true;
};

Occupancy occupancyOf(const Target& target, Demand demand);

/// Fills in the kernel's occupancy and wavesByRegisters.
void describeOccupancy(const Target& target, Demand demand, InspectedKernel& kernel);

}  // namespace lockstep::inspection
