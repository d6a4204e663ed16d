#pragma once

#include "isa/amdgpu/lift/wave.h"

namespace lockstep::amdgpu {

/// The lane that `table` names for each lane, within its group of 2^`entryBits`.
Value laneFromTable(Wave& w, Value table, unsigned entryBits);

Value isLaneActive(Wave& w, Value lane);

/// An inactive lane supplies zero.
Value fromActiveLane(Wave& w, Value value, Value lane);

}  // namespace lockstep::amdgpu
