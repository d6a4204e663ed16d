#include "virtual_gpu/engine/units/request.h"

#include "support/bits.h"

namespace lockstep::engine {

using Memory = UnitPlace::Memory;

UnitPlace Request::shared(uint32_t offset, unsigned alignment, const char* what) const {
  BlockState* holder = holderOf(&block, offset);
  if (holder == nullptr)
    fail(FaultKind::IllegalAddress, "{} is not in the shared memory of a block of the cluster",
         what);
  offset &= ir::kSharedOffsetMask;
  if (offset % alignment != 0) {
    fail(FaultKind::MisalignedAddress,
         "{}, at offset {} in shared memory, is not aligned to {} bytes", what, offset, alignment);
  }
  return {Memory::Shared, holder, offset};
}

UnitPlace Request::global(uint64_t address, unsigned alignment, const char* what) const {
  if (address >> 32 == ir::kLocalAperture >> 32) {
    fail(FaultKind::IllegalAddress,
         "{} is in local memory; it must be in global memory, or be a parameter that is const "
         "__grid_constant__",
         what);
  }
  if (address >> 32 == ir::kSharedAperture >> 32)
    fail(FaultKind::IllegalAddress, "{} is in shared memory; it must be in global memory", what);
  if (address % alignment != 0)
    fail(FaultKind::MisalignedAddress, "{}, at {:#x}, is not aligned to {} bytes", what, address,
         alignment);
  return {Memory::Global, nullptr, address};
}

BlockState& Request::blockOfRank(unsigned rank) const {
  const std::vector<BlockState*>& blocks = block.cluster->blocks;
  if (rank >= blocks.size())
    fail(FaultKind::IllegalAddress, "a cluster of {} has no block of rank {}", blocks.size(), rank);
  return *blocks[rank];
}

std::byte* Request::use(const UnitPlace& place, uint32_t bytes, Use use) const {
  std::byte* found = bytesAt(place, bytes, use != Use::Read && use != Use::Describe);
  if (call.observer != nullptr) call.observer->uses(place, bytes, use);
  return found;
}

std::byte* Request::bytesAt(const UnitPlace& place, uint32_t bytes, bool writes) const {
  if (place.memory == Memory::Global) {
    if (!lastRange_.contains(place.address, bytes))
      lastRange_ = launch().memory->find(place.address);
    if (!lastRange_.contains(place.address, bytes) || (writes && !lastRange_.writable))
      failOutside(place, bytes, writes);
    return lastRange_.storageOf(place.address);
  }
  if (place.block->hasExited)
    fail(FaultKind::ExitedBlock, "the block of rank {} has exited", place.block->rank);
  if (place.memory == Memory::Shared) {
    if (place.address + bytes > launch().sharedBytes) failOutside(place, bytes, writes);
    return place.block->shared + place.address;
  }
  TensorMemory& memory = place.block->tensorMemory;
  const uint64_t column = place.address / TensorMemory::kColumnBytes;
  if (column >= ir::kTensorColumns || (memory.granules >> column / TensorMemory::kGranule & 1) == 0)
    fail(FaultKind::IllegalAddress, "column {} of tensor memory is not allocated", column);
  return &memory.cells[place.address];
}

void Request::failOutside(const UnitPlace& place, uint32_t bytes, bool writes) const {
  const bool isGlobal = place.memory == Memory::Global;
  // The fault names the first 16 bytes that are not all there.
  const Range range = isGlobal ? lastRange_ : Range{0, launch().sharedBytes};
  const bool startsInside =
      range.contains(place.address, 1) && !range.contains(place.address, bytes);
  const uint64_t skipped = startsInside ? (range.begin + range.size - place.address) / 16 * 16 : 0;
  throwFault({.kind = range.contains(place.address, bytes) ? FaultKind::ReadOnlyAddress
                                                           : FaultKind::IllegalAddress,
              .address = place.address + skipped,
              .access = {.space = isGlobal ? ir::Space::Global : ir::Space::Shared,
                         .elementBytes = 1,
                         .count = static_cast<uint8_t>(std::min<uint64_t>(bytes - skipped, 16))},
              .isWrite = writes});
}

void Request::throwFault(Fault fault) const {
  fault.block = block.index;
  fault.thread = call.wave * 32 + lane;
  fault.origin = call.origin;
  throw RequestFailed{std::move(fault)};
}

}  // namespace lockstep::engine
