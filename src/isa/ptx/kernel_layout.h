// Where everything that one kernel reaches lies: in its arguments, shared memory and local memory.
#pragma once

#include <unordered_map>

#include "ir/module.h"
#include "isa/ptx/usage.h"

namespace lockstep::ptx {

/// What follows the caller's parameters, for kernels that read it through special registers.
struct LaunchTail {
  uint64_t gridWorkspace = 0;
  uint64_t launchId = 0;
  Dim3 cluster;
  uint32_t isClusterStated = 0;
};

/// Kernels that ask for the toolkit's scratch space get it at the start of shared memory.
constexpr uint32_t kReservedSharedBytes = 1024;

struct KernelLayout {
  struct Placement {
    uint32_t position = 0;  ///< In `functions`, and so in the lifted program.
    uint64_t frameStart = 0;
    bool calledIndirectly = false;
  };

  ir::KernelInfo info;
  /// The kernel, then what it reaches: callers before callees, but for recursion.
  std::vector<uint32_t> functions;
  std::unordered_map<uint32_t, Placement> placements;  ///< By function.
  /// Frames have no fixed start, and every call passes the top of the stack first.
  bool passesStackPointer = false;
  bool seesRanks = false;                          ///< See ranks.h.
  std::unordered_map<uint32_t, uint32_t> offsets;  ///< Of parameters and shared variables.
  std::optional<uint32_t> launchTail;
};

/// A size that does not fit 32 bits is given as the largest that does, which no device accepts.
KernelLayout layOutKernel(const Syntax& syntax, const Usage& usage, uint32_t kernel);

}  // namespace lockstep::ptx
