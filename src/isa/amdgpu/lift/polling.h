#pragma once

#include "isa/amdgpu/reachable_code.h"

namespace lockstep::amdgpu {

/// Whether `branch` closes a loop that may be waiting for another wave to write LDS. Volatile and
/// atomic LDS loads look like plain ones, so this goes by the loop's shape: it has no barrier, and
/// whether it ends depends on what it reads from LDS.
bool closesLdsPollingLoop(const ReachableCode& code, const Instruction& branch);

}  // namespace lockstep::amdgpu
