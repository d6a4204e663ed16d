// A launch's argument buffer: the caller's parameters, the hidden arguments, then a Dispatch.
#pragma once

#include "rdna3/code_object.h"

namespace lockstep::rdna3 {

/// HSA's kernel dispatch packet, followed by the launch's number.
struct Dispatch {
  uint16_t header;
  uint16_t dimensions;
  uint16_t groupSize[3];
  uint16_t reserved;
  uint32_t gridThreads[3];
  uint32_t scratchBytes;
  uint32_t ldsBytes;
  uint64_t descriptorAddress;
  uint64_t argumentAddress;
  uint64_t moreReserved;
  uint64_t completionSignal;
  uint64_t id;
};

uint32_t dispatchOffset(const Kernel& kernel);

/// See ir::Program::blockSizeOffsets.
std::vector<uint32_t> blockSizeOffsets(const Kernel& kernel);

ir::KernelInfo describeKernel(const Kernel& kernel);

void writeHiddenArguments(const Kernel& kernel, const ir::LaunchFacts& facts,
                          std::span<std::byte> buffer);

}  // namespace lockstep::rdna3
