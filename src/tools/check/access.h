#pragma once

#include <cstring>

#include "tools/check/memory/block_shadow.h"
#include "tools/check/memory/regions.h"
#include "tools/check/plan.h"
#include "tools/check/spread.h"

namespace lockstep::check {

/// Those lanes of a memory operation that lie in one piece of memory.
struct Access {
  const engine::Event& event;
  const CheckSite& site;
  ir::Space space;  ///< Never generic.
  uint64_t lanes;
  const LaneAddresses& addresses;  ///< Offsets, unless the space is global.
  Region* region;                  ///< Null unless it is.
  BlockShadow* holder = nullptr;   ///< Null unless it is shared.
  Spread spread = {};
  uint64_t limit = 0;  ///< The address at which its memory ends.

  ir::Opcode opcode() const { return event.operation.opcode; }
  unsigned bytes() const { return event.operation.access.bytes(); }
  bool writes() const { return opcode() != ir::Opcode::Load; }

  /// One past the last byte that any lane accesses.
  uint64_t end() const { return spread.highest + bytes(); }

  /// Calls `visit` with the start and the size of runs of bytes, which together are all it touches.
  template <class Visit>
  [[gnu::always_inline]] void forEachRun(Visit visit) const {
    const unsigned size = bytes();
    spread.forEachRun(spread.distinctStarts(lanes), [&](unsigned lane, unsigned count) {
      visit(addresses[lane], uint64_t{count} * size);
    });
  }

  /// For fewer lanes than before, or other addresses.
  void narrowTo(uint64_t some) {
    lanes = some;
    if (lanes != 0) spread.find(addresses, lanes, bytes());
  }
  /// How many of its bytes must be in bounds, in some lane at least.
  unsigned boundedBytes() const {
    return site.mayBeWidened() ? 1 : event.operation.access.neededBytes();
  }
  unsigned boundedBytes(unsigned lane) const {
    const bool mayBeNarrow = opcode() == ir::Opcode::Atomic && site.mayBeWidened();
    return mayBeNarrow ? std::bit_width(changedBytes(lane) | 1) : boundedBytes();
  }
  /// For an atomic that may be widened: a bit for each byte that the lane sets out to change.
  unsigned changedBytes(unsigned lane) const {
    const ir::AtomicKind kind = event.operation.access.atomic;
    const uint32_t neutral = kind == ir::AtomicKind::CompareExchange ? event.operand(2)[lane]
                             : kind == ir::AtomicKind::And           ? ~0U
                                                                     : 0;
    const uint32_t bits = event.operand(1)[lane] ^ neutral;
    unsigned changed = 0;
    for (unsigned at = 0; at < 4; ++at) changed |= unsigned{(bits >> 8 * at & 0xff) != 0} << at;
    return changed;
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

  /// The same of shared or global memory.
  uint32_t heldBytes(uint64_t address, unsigned count) const {
    uint32_t bits = 0;
    std::memcpy(&bits,
                space == ir::Space::Shared ? holder->block.shared + address
                                           : region->allocation.range().storageOf(address),
                count);
    return bits;
  }
  /// Whether a lane stores to these bytes what their last writer has, which may be the lane `other`
  /// of this instruction. The memory does not yet hold what that stores.
  bool storesSameValue(unsigned lane, uint64_t start, unsigned count, unsigned other) const {
    const auto storedBy = [&](unsigned one) {
      return storedBytes(one, start - addresses[one], count);
    };
    const bool fromLowerLane = other < lane && (lanes >> other & 1) != 0 &&
                               engine::Range{addresses[other], bytes()}.contains(start, count);
    return storedBy(lane) == (fromLowerLane ? storedBy(other) : heldBytes(start, count));
  }
};

}  // namespace lockstep::check
