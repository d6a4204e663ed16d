// What sets AMD's chips apart, beyond the table of targets.
#pragma once

#include "target/target.h"

namespace lockstep {

struct AmdChip {
  unsigned wavesPerSimd;
  /// Of a SIMD, counted in its usual waves.
  unsigned vgprs;
  unsigned vgprGranule;
  unsigned descriptorGranule;  ///< In which a kernel's descriptor counts them.
  bool hasWave32 = true;
  bool runsOnVirtualGpu = false;
};

const AmdChip& chipOf(const Target& target);

/// Unless the user or the code chooses another.
unsigned usualWaveSize(const Target& target);

/// From the flags of a code object. Null if it is for no known chip.
const Target* findAmdTarget(unsigned elfFlags);

/// Fails for a chip that the virtual GPU is not.
void requireRunnable(const Target& target);

}  // namespace lockstep
