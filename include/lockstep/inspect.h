// What a kernel needs from the hardware, and what its code does, found without running it.
// docs/inspect.md defines the terms and the models.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lockstep/error.h"

namespace lockstep {

/// How many waves fit at once: on a SIMD for RDNA3, on an SM for NVIDIA.
struct Occupancy {
  unsigned lanes = 32;
  std::string mode;  ///< "WGP" or "CU" for RDNA3.
  unsigned blockThreads = 0;
  unsigned waves = 0;  ///< For RDNA3, as llc reckons them.
  unsigned maxWaves = 0;
  unsigned blocks = 0;  ///< Whole blocks on a WGP, a CU or an SM. If 0, no launch can work.
  unsigned wholeBlockWaves = 0;  ///< The waves of those blocks, which may be fewer than `waves`.
  std::string limit;             ///< What keeps `waves` below `maxWaves`, if anything does.
  std::string nextStep;          ///< The smallest change that gives more.
};

struct InspectionNote {
  std::string kind;  ///< "divergent" or "wait", say.
  std::string text;
  std::vector<uint32_t> related = {};  ///< Indices of the instructions that it speaks of.
};

struct RegisterDependency {
  std::string kind;  ///< "RAW", "WAR" or "WAW".
  uint32_t on = 0;   ///< An earlier instruction of the same basic block.
  std::string registerName;
};

struct InspectedInstruction {
  uint64_t position = 0;  ///< Its line in PTX, or its address in a code object.
  std::string text;
  SourceLocation source;
  unsigned liveVector = 0;  ///< VGPRs, or 32-bit words of PTX's virtual registers.
  unsigned liveScalar = 0;  ///< SGPRs, or PTX's predicates.
  unsigned maskDepth = 0;   ///< The number of divergent regions around it.
  unsigned estimatedStallCycles = 0;
  std::vector<InspectionNote> notes;
  std::vector<RegisterDependency> dependencies;
};

/// A basic block.
struct InspectedBlock {
  uint32_t first = 0;  ///< Its instructions, up to but without `end`.
  uint32_t end = 0;
  std::vector<uint32_t> successors;  ///< Indices of basic blocks.
  std::string function;              ///< The function that starts here, if any.
  unsigned estimatedIssueCycles = 0;
  unsigned estimatedStallCycles = 0;
};

struct InspectedKernel {
  std::string name;  ///< Its symbol.
  std::string displayName;
  /// Per lane. For PTX this comes from ptxas; without that, `whyNoRegisters` says so.
  std::optional<unsigned> registers;
  std::string whyNoRegisters;
  unsigned scalarRegisters = 0;
  unsigned spilledRegisters = 0;
  unsigned spilledScalarRegisters = 0;
  unsigned spillStoreBytes = 0;  ///< ptxas counts spills in bytes of stores and loads.
  unsigned spillLoadBytes = 0;
  uint32_t sharedBytes = 0;         ///< Static.
  uint32_t dynamicSharedBytes = 0;  ///< As the options gave it.
  uint32_t scratchBytes = 0;        ///< Per lane.
  bool dynamicStack = false;
  std::vector<Occupancy> occupancy;  ///< As compiled, then in the other wave size and mode.
  /// The waves that fit with 1, 2, 3 and more registers, other things being equal.
  std::vector<unsigned> wavesByRegisters;
  std::vector<InspectedInstruction> instructions;  ///< With those of the functions that it calls.
  std::vector<InspectedBlock> basicBlocks;
};

struct Inspection {
  std::string target;
  uint32_t codeEndBytes = 0;  ///< The s_code_end padding of a code object.
  std::vector<InspectedKernel> kernels;
};

struct InspectOptions {
  std::string name = "module";  ///< What to call the image in messages.
  std::string kernel = {};      ///< Named as for Module::launch. If empty, every kernel.
  std::string target = {};      ///< For PTX, a later GPU than the one that it names.
  unsigned blockThreads = 0;    ///< If 0, a size that suits the kernel.
  uint32_t dynamicSharedBytes = 0;
};

/// `image` is PTX or a code object, as compile() gives them for Emit::Module, or a fat binary or
/// offload bundle that holds one.
Inspection inspect(const std::string& image, const InspectOptions& options = {});

}  // namespace lockstep
