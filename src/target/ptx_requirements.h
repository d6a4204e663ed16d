// The oldest target and version of PTX that have each instruction.
#pragma once

#include <span>
#include <string_view>

namespace lockstep {

struct PtxRequirement {
  unsigned target = 0;   ///< 80 for sm_80.
  unsigned version = 0;  ///< 85 for PTX 8.5.
  /// If not 0, only targets from `target` up to this have it, and only with their suffix a or f.
  unsigned lastTarget = 0;
};

/// For an instruction, or a special register such as "%pm7_64". Modifiers come without their dots.
/// What every target of ours has needs nothing, and so does what the virtual GPU cannot run.
PtxRequirement ptxRequirementOf(std::string_view name, std::span<const std::string_view> modifiers);

}  // namespace lockstep
