#pragma once

#include <array>

#include "tools/check/memory/block_shadow.h"
#include "tools/check/memory/regions.h"
#include "tools/check/plan.h"

namespace lockstep::check {

using LaneAddresses = std::array<uint64_t, 64>;

/// Those lanes of a memory operation that lie in one piece of memory.
struct Access {
  const engine::Event& event;
  const CheckSite& site;
  ir::Space space;  ///< Never generic.
  uint64_t lanes;
  const LaneAddresses& addresses;  ///< Offsets, unless the space is global.
  Region* region;                  ///< Null unless it is.
  BlockShadow* holder = nullptr;   ///< Null unless it is shared.

  ir::Opcode opcode() const { return event.operation.opcode; }
  unsigned bytes() const { return event.operation.access.bytes(); }
  bool writes() const { return opcode() != ir::Opcode::Load; }

  /// How many of its bytes must be in bounds. A compiler widens an atomic operation on a byte or a
  /// half to the aligned word around it, which may reach past the end.
  unsigned boundedBytes() const {
    using enum ir::AtomicKind;
    const ir::AtomicKind kind = event.operation.access.atomic;
    const bool isBitwise = kind == CompareExchange || kind == And || kind == Or || kind == Xor;
    const bool mayBeWidened = opcode() == ir::Opcode::Atomic ? isBitwise : site.seedsSwap;
    return mayBeWidened && bytes() == 4 ? 1 : event.operation.access.neededBytes();
  }

  /// `count` bytes, at most four, of what a lane stores.
  uint32_t storedBytes(unsigned lane, unsigned offset, unsigned count) const {
    const unsigned size = event.operation.access.elementBytes;
    if (size == 4 && count == 4 && offset % 4 == 0) return event.operand(1 + offset / 4)[lane];
    uint32_t bits = 0;
    for (unsigned at = offset + count; at-- > offset;)
      bits = bits << 8 | (event.operand(1 + at / size)[lane] >> at % size * 8 & 0xff);
    return bits;
  }

  /// The bytes of shared or global memory at an address.
  const std::byte* contents(uint64_t address) const {
    return space == ir::Space::Shared ? holder->block.shared + address
                                      : region->allocation.range().storageOf(address);
  }
};

}  // namespace lockstep::check
