#include "virtual_gpu/engine/places.h"

#include <bit>

#include "support/bits.h"

namespace lockstep::engine {

Places::Places(const WaveMemory& memory, const WaveAccess& operation, ir::Opcode opcode)
    : memory_(memory),
      operation_(operation),
      bytes_(operation.access.bytes()),
      opcode_(opcode),
      range_(operation.lastRange != nullptr ? *operation.lastRange : Range{}),
      lanes_(operation.lanes) {
  // No GPU has unaligned atomics, and a host may trap on them.
  const unsigned least = opcode == ir::Opcode::Atomic ? operation.access.elementBytes : 1;
  const unsigned alignment = std::max<unsigned>(operation.access.alignment, least);
  switch (operation.access.space) {
    case ir::Space::Global:
      findAll(alignment, [this](unsigned lane, uint64_t at) { return findGlobal(lane, at); });
      break;
    case ir::Space::Shared:
      findAll(alignment, [this](unsigned lane, uint64_t at) { return findShared(lane, at); });
      break;
    case ir::Space::Local:
      findAll(alignment, [this](unsigned lane, uint64_t at) { return findLocal(lane, at); });
      break;
    case ir::Space::Argument:
      findAll(alignment, [this](unsigned lane, uint64_t at) { return findArgument(lane, at); });
      break;
    case ir::Space::Generic:
      findAll(alignment, [this](unsigned lane, uint64_t at) { return findGeneric(lane, at); });
      break;
  }
  if (operation.lastRange != nullptr) *operation.lastRange = range_;
}

template <class Find>
void Places::findAll(unsigned alignment, Find find) {
  const uint64_t* addresses = operation_.addresses;
  for (uint64_t left = lanes_; left != 0; left &= left - 1) {
    const unsigned lane = std::countr_zero(left);
    const uint64_t address = addresses[lane];
    const bool aligned = (address & (alignment - 1)) == 0;
    if (aligned && find(lane, address)) [[likely]] {
      continue;
    }
    fault_ = {aligned ? problem_ : FaultKind::MisalignedAddress, lane, address};
    lanes_ &= lowBits(lane);
    return;
  }
}

/// Only an aligned load is ever widened, and so its last bytes lie in the page of its first.
unsigned Places::neededBytesAt(uint64_t address) const {
  return address % std::bit_ceil(bytes_) == 0 ? operation_.access.neededBytes() : bytes_;
}

inline bool Places::findGlobal(unsigned lane, uint64_t address) {
  if (!range_.contains(address, bytes_)) [[unlikely]] {
    const Range found = memory_.launch->memory->find(address);
    // Compilers widen narrow loads and atomics to the word around them, which may be a partial one.
    const bool mayBeWidened = bytes_ == 4 && address % 4 == 0 && opcode_ != ir::Opcode::Store;
    if (!found.contains(address, mayBeWidened ? 1 : neededBytesAt(address))) return false;
    if (opcode_ != ir::Opcode::Load && !found.writable) {
      problem_ = FaultKind::ReadOnlyAddress;
      return false;
    }
    range_ = found;
  }
  global_ = true;
  pointers_[lane] = range_.storageOf(address);
  return true;
}

inline bool Places::findShared(unsigned lane, uint32_t offset) {
  const bool inside = uint64_t{offset} + bytes_ <= memory_.launch->sharedBytes;
  pointers_[lane] = inside ? memory_.shared + offset : nullptr;
  if (inside) [[likely]] {
    return true;
  }
  if (!memory_.program->forgivingSharedMemory) {
    return offset > ir::kSharedOffsetMask
               ? findInCluster(lane, offset)
               : uint64_t{offset} + neededBytesAt(offset) <= memory_.launch->sharedBytes;
  }
  if (opcode_ == ir::Opcode::Load) zeroLanes_ |= uint64_t{1} << lane;
  return true;
}

bool Places::findInCluster(unsigned lane, uint32_t offset) {
  const BlockState* holder = holderOf(memory_.block, offset);
  offset &= ir::kSharedOffsetMask;
  if (holder == nullptr || offset + bytes_ > memory_.launch->sharedBytes) return false;
  if (holder->hasExited) problem_ = FaultKind::ExitedBlock;
  pointers_[lane] = holder->shared + offset;
  return !holder->hasExited;
}

inline bool Places::findLocal(unsigned lane, uint32_t offset) {
  if (opcode_ == ir::Opcode::Atomic) {
    problem_ = FaultKind::InvalidAddressSpace;
    return false;
  }
  if (uint64_t{offset} + bytes_ > memory_.launch->localBytes) return false;
  localLanes_ |= uint64_t{1} << lane;
  pointers_[lane] = offset % 4 + bytes_ <= 4
                        ? memory_.local + localPosition(offset, lane, memory_.program->lanes)
                        : nullptr;
  return true;
}

inline bool Places::findArgument(unsigned lane, uint32_t offset) {
  const std::span<const std::byte> arguments = memory_.launch->arguments;
  if (uint64_t{offset} + neededBytesAt(offset) > arguments.size()) return false;
  if (opcode_ != ir::Opcode::Load) {
    problem_ = FaultKind::ReadOnlyAddress;
    return false;
  }
  pointers_[lane] = const_cast<std::byte*>(arguments.data()) + offset;
  return true;
}

inline bool Places::findGeneric(unsigned lane, uint64_t address) {
  const uint64_t aperture = address & ~lowBits(32);
  if (aperture == ir::kSharedAperture) return findShared(lane, address);
  return aperture == ir::kLocalAperture ? findLocal(lane, address) : findGlobal(lane, address);
}

std::byte* Places::byteAt(unsigned lane, unsigned offset) const {
  const uint64_t at = (operation_.addresses[lane] & lowBits(32)) + offset;
  if ((localLanes_ >> lane & 1) != 0) {
    return memory_.local + localPosition(at, lane, memory_.program->lanes);
  }
  const bool exists = at < memory_.launch->sharedBytes && (zeroLanes_ >> lane & 1) == 0;
  return exists ? memory_.shared + at : nullptr;
}

void Places::read(unsigned lane, unsigned offset, std::span<std::byte> bytes) const {
  for (std::byte& byte : bytes) {
    const std::byte* source = byteAt(lane, offset++);
    byte = source != nullptr ? *source : std::byte{0};
  }
}

void Places::write(unsigned lane, unsigned offset, std::span<const std::byte> bytes) const {
  for (const std::byte byte : bytes) {
    if (std::byte* target = byteAt(lane, offset++)) *target = byte;
  }
}

}  // namespace lockstep::engine
