// One table of facts per GPU.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace lockstep {

enum class Vendor { Nvidia, Amd };

struct Target {
  std::string_view name;  ///< As llc spells it: sm_80, sm_90a, gfx1100.
  Vendor vendor;
  unsigned major;  ///< Compute capability, or the graphics IP version.
  unsigned minor;
  unsigned ptxVersion;              ///< The oldest that knows the target, times ten; 0 for AMD.
  uint32_t maxSharedBytesPerBlock;  ///< When a kernel opts in to more than the default.
  uint32_t sharedBytesPerProcessor;
  uint32_t maxThreadsPerProcessor;
  uint32_t maxBlocksPerProcessor;
};

std::span<const Target> allTargets();

/// Null if there is no such target.
const Target* findTarget(std::string_view name);

/// Fails with the list of known targets.
const Target& requireTarget(std::string_view name);

/// For when neither the user, the input nor a GPU names one.
const Target& defaultTarget();

}  // namespace lockstep
