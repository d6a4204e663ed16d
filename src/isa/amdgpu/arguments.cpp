#include "isa/amdgpu/arguments.h"

#include <algorithm>
#include <cstring>

#include "support/bits.h"

namespace lockstep::amdgpu {
namespace {

constexpr uint16_t kKernelDispatchPacket = 2;

uint16_t dimensionsOf(const ir::LaunchFacts& facts) {
  uint16_t count = 3;
  while (count > 1 && facts.grid[count - 1] == 1 && facts.block[count - 1] == 1) --count;
  return count;
}

/// The rest are zero: there are no partial groups, global offsets or queues.
uint64_t hiddenValue(std::string_view kind, const ir::LaunchFacts& facts) {
  const std::pair<std::string_view, uint64_t> values[] = {
      {"hidden_block_count_x", facts.grid.x},
      {"hidden_block_count_y", facts.grid.y},
      {"hidden_block_count_z", facts.grid.z},
      {"hidden_group_size_x", facts.block.x},
      {"hidden_group_size_y", facts.block.y},
      {"hidden_group_size_z", facts.block.z},
      {"hidden_grid_dims", dimensionsOf(facts)},
      {"hidden_printf_buffer", facts.printBuffer},
      {"hidden_hostcall_buffer", facts.hostCalls},
      {"hidden_heap_v1", facts.heap},
      {"hidden_multigrid_sync_arg", facts.gridWorkspace},
      {"hidden_dynamic_lds_size", facts.dynamicSharedBytes},
      {"hidden_private_base", ir::kLocalAperture >> 32},
      {"hidden_shared_base", ir::kSharedAperture >> 32},
  };
  for (const auto& [name, value] : values) {
    if (name == kind) return value;
  }
  return 0;
}

Dispatch dispatchOf(const KernelEntry& kernel, const ir::LaunchFacts& facts) {
  Dispatch dispatch{
      .header = kKernelDispatchPacket,
      .dimensions = dimensionsOf(facts),
      .scratchBytes = facts.localBytes,
      .ldsBytes = kernel.descriptor.ldsBytes + facts.dynamicSharedBytes,
      .descriptorAddress = facts.segmentAddresses[kImageSegment] + kernel.descriptor.address,
      .argumentAddress = facts.argumentAddress,
      .id = facts.launchId,
  };
  for (unsigned axis = 0; axis < 3; ++axis) {
    dispatch.groupSize[axis] = facts.block[axis];
    dispatch.gridThreads[axis] = facts.block[axis] * facts.grid[axis];
  }
  return dispatch;
}

}  // namespace

uint32_t dispatchOffset(const KernelEntry& kernel) { return alignUp(kernel.argumentBytes, 64); }

std::vector<uint32_t> blockSizeOffsets(const KernelEntry& kernel) {
  constexpr std::array<std::string_view, 4> kKinds{"hidden_group_size_x", "hidden_group_size_y",
                                                   "hidden_group_size_z", "hidden_remainder_x"};
  std::vector<uint32_t> offsets{dispatchOffset(kernel) + uint32_t{offsetof(Dispatch, groupSize)}};
  const auto fields = std::ranges::search(kernel.arguments, kKinds, {}, &Argument::kind);
  const auto strays = [](const Argument& a, const Argument& b) { return b.offset != a.offset + 2; };
  if (!fields.empty() && std::ranges::adjacent_find(fields, strays) == fields.end()) {
    offsets.push_back(fields.front().offset);
  }
  return offsets;
}

ir::KernelInfo describeKernel(const KernelEntry& kernel) {
  ir::KernelInfo info{
      .name = kernel.name,
      .argumentBytes = dispatchOffset(kernel) + uint32_t{sizeof(Dispatch)},
      .staticSharedBytes = kernel.descriptor.ldsBytes,
      .localBytes = kernel.descriptor.scratchBytes,
      .dynamicStack = kernel.descriptor.dynamicStack,
      .registers = kernel.vgprs,
      .lanes = kernel.descriptor.lanes,
      .wgpMode = kernel.descriptor.wgpMode,
      .maxThreadsPerBlock = kernel.maxThreads,
      .requiredBlock = kernel.requiredBlock,
  };
  for (const Argument& argument : kernel.arguments) {
    if (!argument.isHidden()) info.parameters.push_back({argument.offset, argument.size});
    info.printsToBuffer |= argument.kind == "hidden_printf_buffer";
    info.callsHost |= argument.kind == "hidden_hostcall_buffer";
    info.usesHeap |= argument.kind == "hidden_heap_v1";
  }
  return info;
}

void writeHiddenArguments(const KernelEntry& kernel, const ir::LaunchFacts& facts,
                          std::span<std::byte> buffer) {
  for (const Argument& argument : kernel.arguments) {
    if (!argument.isHidden()) continue;
    const uint64_t value = hiddenValue(argument.kind, facts);
    const std::span<std::byte> slot = buffer.subspan(argument.offset, argument.size);
    std::ranges::fill(slot, std::byte{0});
    std::memcpy(slot.data(), &value, std::min(slot.size(), sizeof value));
  }
  const Dispatch dispatch = dispatchOf(kernel, facts);
  std::memcpy(&buffer[dispatchOffset(kernel)], &dispatch, sizeof dispatch);
}

}  // namespace lockstep::amdgpu
