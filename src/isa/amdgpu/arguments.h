// A launch's argument buffer: the caller's parameters, the hidden arguments, then a Dispatch.
#pragma once

#include "isa/amdgpu/code_object.h"

namespace lockstep::amdgpu {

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

uint32_t dispatchOffset(const KernelEntry& kernel);

/// See ir::Program::blockSizeOffsets.
std::vector<uint32_t> blockSizeOffsets(const KernelEntry& kernel);

ir::KernelInfo describeKernel(const KernelEntry& kernel);

void writeHiddenArguments(const KernelEntry& kernel, const ir::LaunchFacts& facts,
                          std::span<std::byte> buffer);

}  // namespace lockstep::amdgpu
