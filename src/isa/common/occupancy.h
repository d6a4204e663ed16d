#pragma once

#include "lockstep/inspect.h"
#include "target/residency.h"

namespace lockstep::isa {

Occupancy occupancyOf(const Target& target, Demand demand);

/// Fills in the kernel's occupancy and wavesByRegisters.
void describeOccupancy(const Target& target, Demand demand, InspectedKernel& kernel);

}  // namespace lockstep::isa
