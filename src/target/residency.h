// How many waves and blocks of a kernel fit on one processor.
#pragma once

#include <algorithm>

#include "target/target.h"

namespace lockstep {

/// What a kernel asks of a processor.
struct Demand {
  unsigned registers = 0;          ///< 0 if unknown.
  unsigned reservedRegisters = 0;  ///< What an RDNA3 descriptor asks for, which may be more.
  uint64_t sharedBytes = 0;
  unsigned blockThreads = 0;  ///< If 0, the size up to maxBlockThreads that gives the most waves.
  unsigned maxBlockThreads = 1024;
  unsigned lanes = 32;
  bool wgpMode = true;
  unsigned scalarRegisters = 0;
};

/// In waves, but for `blocks`.
struct Residency {
  unsigned most = 0;
  unsigned byRegisters = 0;
  unsigned byShared = 0;
  unsigned byBlockSize = 0;
  unsigned blocks = 0;
  unsigned wholeBlockWaves = 0;

  unsigned waves() const { return std::min({byRegisters, byShared, byBlockSize}); }
};

unsigned sharedGranuleOf(const Target& target);

/// For blocks of demand.blockThreads, which must not be 0.
Residency residencyOf(const Target& target, const Demand& demand);

}  // namespace lockstep
