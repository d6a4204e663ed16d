// What the hardware would do in a run. Counts are exact for the code that ran; members named
// `estimated...` come from models. docs/profile.md defines both.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lockstep/error.h"

namespace lockstep {

/// Every instruction is of one kind.
struct InstructionMix {
  uint64_t integer = 0;  ///< With logic, moves and selects.
  uint64_t floating = 0;
  uint64_t special = 0;  ///< Reciprocals, roots and transcendental functions.
  uint64_t matrix = 0;
  uint64_t memory = 0;
  uint64_t crossLane = 0;
  uint64_t control = 0;
  uint64_t wait = 0;  ///< Barriers, fences, waits and scheduling hints.
};

/// A request is one instruction in one wave.
struct GlobalCounts {
  uint64_t requests = 0;
  uint64_t sectors = 0;  ///< Of 32 bytes.
  uint64_t bytes = 0;    ///< What the lanes asked for, each byte once per request.
};

struct SharedCounts {
  uint64_t requests = 0;
  uint64_t passes = 0;  ///< Through the banks.
  uint64_t bankConflicts = 0;
};

/// Of reads.
struct CacheCounts {
  uint64_t accesses = 0;
  uint64_t hits = 0;
};

/// An index into MemoryEstimates::caches. NVIDIA's GPUs have only L1 and L2.
enum CacheLevel : uint8_t {
  kInstructionCache,
  kScalarCache,
  kL0Cache,
  kL1Cache,
  kL2Cache,
  kInfinityCache,
  kCacheLevels,
};

struct MemoryEstimates {
  std::array<CacheCounts, kCacheLevels> caches;
  uint64_t dramReadBytes = 0;
  uint64_t dramWriteBytes = 0;
};

struct Counters {
  uint64_t instructions = 0;  ///< Once per wave.
  uint64_t scalarInstructions = 0;
  uint64_t vectorInstructions = 0;
  uint64_t activeLanes = 0;  ///< Summed over the vector instructions.
  InstructionMix mix;

  uint64_t branches = 0;  ///< Conditional and indirect ones.
  uint64_t divergentBranches = 0;
  uint64_t idleLanes = 0;  ///< What these branches kept out of later vector instructions.
  uint64_t waterfallLoops = 0;
  uint64_t waterfallTrips = 0;

  GlobalCounts globalLoad, globalStore, globalAtomic;
  GlobalCounts localLoad, localStore;
  SharedCounts sharedLoad, sharedStore, sharedAtomic;
  uint64_t sharedBroadcasts = 0;      ///< Loads in which some lanes read the same word.
  uint64_t atomicCollisions = 0;      ///< Lanes that update the same address as a lower one.
  uint64_t constantLoadRequests = 0;  ///< PTX's ld.const, or RDNA3's scalar loads.

  uint64_t halfFlops = 0;
  uint64_t singleFlops = 0;
  uint64_t doubleFlops = 0;
  uint64_t matrixFlops = 0;

  MemoryEstimates estimated;
};

struct Roofline {
  double flopsPerByte = 0;   ///< Of DRAM traffic; 0 if there is none.
  double peakGigaflops = 0;  ///< For this mix of precisions.
  double peakGigabytesPerSecond = 0;
  double attainableGigaflops = 0;
  bool memoryBound = false;
  double achievedGigaflops = 0;  ///< In the estimated time.
};

/// On the whole GPU, without what it takes to start a launch.
struct TimeEstimate {
  double microseconds = 0;
  /// What takes longest: "instructions", "arithmetic", "latency", "shared memory and L1", "L2" or
  /// "DRAM".
  std::string limit;
};

/// The costliest run of a memory instruction, or the first divergent run of a branch.
struct WaveSample {
  enum class Kind : uint8_t { Global, Shared, Branch };

  Kind kind = Kind::Branch;
  uint64_t blockIndex = 0;  ///< In the grid, with x changing fastest.
  unsigned wave = 0;
  uint64_t activeMask = 0;  ///< Bit n is lane n.
  uint64_t takenMask = 0;   ///< Of a branch: the lanes that jump, or on RDNA3 those that stay on.
  unsigned bytesPerLane = 0;
  unsigned lanesPerGroup = 0;  ///< Of a shared access: those that go through the banks together.
  unsigned cost = 0;           ///< Sectors, or the most passes that one group of lanes needed.
  /// One per lane, from the start of shared memory or of the lowest lane's allocation.
  std::vector<uint64_t> offsets;
};

struct ProfiledInstruction {
  uint64_t position = 0;  ///< Its line in PTX, or its address in a code object.
  std::string text;
  SourceLocation source;  ///< In the user's own code; empty if unknown.
  Counters counters;
  double estimatedCostShare = 0;  ///< Of its kernel's, from 0 to 1.
  std::optional<WaveSample> sample;
  std::string errorBound;  ///< Of an approximate instruction, as in "1 ULP".
};

/// Library code counts at the line that called it. Line 0 holds what has no known line.
struct ProfiledLine {
  std::string file;
  unsigned line = 0;
  Counters counters;
  double estimatedCostShare = 0;  ///< From 0 to 1.
  /// Of its text, by which a later profile finds it again. Empty if that could not be read.
  std::string sourceHash = {};
};

/// An instruction that gave some threads their first value of a kind.
struct FloatEvent {
  std::string kind;          ///< "nan", "infinity" or "denormal".
  uint32_t instruction = 0;  ///< An index into the kernel's.
  SourceLocation source;
  uint64_t threads = 0;
  /// The first of them. `launch` is an index into Profile::launches.
  uint64_t launch = 0;
  std::array<uint32_t, 3> block{}, thread{};
};

struct Advice {
  std::string kind;  ///< "uncoalesced" or "bank-conflict", say.
  std::string text;  ///< Without its place.
  SourceLocation source;
  uint32_t instruction = 0;
  double estimatedCostShare = 0;  ///< What following it could save, from 0 to 1.
};

/// The sum of a kernel's launches.
struct ProfiledKernel {
  std::string name;  ///< Its symbol.
  std::string displayName;
  std::string target;
  std::string gpu;  ///< The one that the models describe.
  unsigned lanes = 32;
  uint64_t launches = 0;
  Counters counters;
  double estimatedCostShare = 0;  ///< Of the whole run's, from 0 to 1.
  Roofline estimatedRoofline;
  std::vector<ProfiledLine> lines;                ///< By file and line.
  std::vector<ProfiledInstruction> instructions;  ///< By position, whether they ran or not.
  std::vector<FloatEvent> floatEvents;            ///< In the order in which they appeared.
  std::vector<Advice> advice;                     ///< The weightiest first.
  TimeEstimate estimatedTime = {};
};

/// After a run's first 1,000 launches and its kernel's first 64, one of these is the sum of all
/// that kernel's later launches. An extent or size in which those differ is 0.
struct ProfiledLaunch {
  uint32_t kernel = 0;  ///< An index into Profile::kernels.
  std::array<uint32_t, 3> grid{}, block{};
  uint32_t sharedBytes = 0;  ///< Static and dynamic.
  bool finished = false;     ///< Else it faulted or was interrupted, and the counts are partial.
  Counters counters;
  Roofline estimatedRoofline;
  std::vector<ProfiledLine> lines;
  uint64_t count = 1;  ///< The launches that it stands for.
  TimeEstimate estimatedTime = {};
};

struct Profile {
  std::vector<ProfiledLaunch> launches;
  std::vector<ProfiledKernel> kernels;
};

}  // namespace lockstep
