// One table of facts per GPU.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace lockstep {

enum class Vendor { Nvidia, Amd };

/// Of the virtual GPU, whatever it presents itself as.
constexpr uint32_t kVirtualProcessors = 16;

/// A code object has this symbol if its source saw a warpSize of 64.
constexpr std::string_view kWideWarpsSymbol = "__lockstep_wide_warps";

// NVIDIA's limits. Larger parameters need PTX 8.1.
constexpr uint32_t kMostConstantBytes = 65536;
constexpr uint32_t kMostSmallParameterBytes = 4352;
constexpr unsigned kLargeParametersPtxVersion = 81;

/// What a family of targets has in common. Code asks these, rather than who made the GPU.
struct Features {
  Vendor vendor;
  std::string_view triple;
  std::string_view deviceLibrary;
  std::string_view assemblySuffix;
  // Its own words, for output.
  std::string_view waveNoun;
  std::string_view registerNoun;

  /// Its modules are machine code, with registers allotted. Else a driver still compiles them.
  bool isMachineCode = false;
  bool hasWave64 = false;
  bool pairsProcessors = false;  ///< A block may span two, as in RDNA's WGP mode.
  /// A dispatch counts the threads along each axis in 32 bits.
  bool limitsGridThreads = false;
  /// A block may use this much without asking; 0 for all that it can have.
  uint32_t unaskedSharedBytes = 0;
  uint32_t mostRegisters = 0;   ///< Of a thread.
  uint32_t clockKilohertz = 0;  ///< The rate at which clock64() counts.
};

struct Target {
  std::string_view name;  ///< As llc spells it: sm_80, sm_90a, gfx1100.
  const Features& features;
  unsigned major;  ///< Compute capability, or the graphics IP version.
  unsigned minor;
  unsigned ptxVersion;              ///< The oldest that knows the target, times ten; 0 for AMD.
  uint32_t maxSharedBytesPerBlock;  ///< When a kernel opts in to more than the default.
  uint32_t sharedBytesPerProcessor;
  uint32_t maxThreadsPerProcessor;
  uint32_t maxBlocksPerProcessor;
  uint8_t elfMachine = 0;  ///< Its EF_AMDGPU_MACH.

  Vendor vendor() const { return features.vendor; }

  /// 80 for sm_80.
  unsigned number() const { return 10 * major + minor; }

  bool hasClusters() const { return vendor() == Vendor::Nvidia && major >= 9; }

  /// What a block may use unless its kernel opts in to more.
  uint32_t defaultSharedBytes() const {
    return features.unaskedSharedBytes != 0 ? features.unaskedSharedBytes : maxSharedBytesPerBlock;
  }
  uint32_t mostStaticSharedBytes() const {
    return name.ends_with('a') ? maxSharedBytesPerBlock : defaultSharedBytes();
  }
  uint32_t mostParameterBytes() const { return major >= 7 ? 32764 : kMostSmallParameterBytes; }
  /// What NVIDIA's driver adds to each block's shared memory for itself.
  uint32_t reservedSharedBytes() const {
    return vendor() == Vendor::Nvidia && major >= 8 ? 1024 : 0;
  }

  /// Whether this GPU runs code that was compiled for `code`.
  bool runs(const Target& code) const;
};

std::span<const Target> allTargets();

/// Null if there is no such target.
const Target* findTarget(std::string_view name);

/// 90 for "sm_90a" or "compute_90", whether or not the target is known; 0 if it names no number.
unsigned architectureNumberOf(std::string_view name);

/// Fails with the list of known targets.
const Target& requireTarget(std::string_view name);

/// The first in the table.
const Target& firstTargetOf(Vendor vendor);

/// For when neither the user, the input nor a GPU names one.
const Target& defaultTarget();

}  // namespace lockstep
