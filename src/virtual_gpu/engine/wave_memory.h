// The meaning of a wave's memory operations, lane by lane and fully checked. Engines add their own
// fast paths and come here for the rest.
#pragma once

#include <optional>

#include "ir/program.h"
#include "virtual_gpu/engine/cluster.h"

namespace lockstep::engine {

/// Local memory is interleaved in words, as on hardware, so that one offset in all lanes is one
/// run of host memory. This gives a byte's place in the wave's local memory.
constexpr uint64_t localPosition(uint32_t offset, unsigned lane, unsigned lanes) {
  return (uint64_t{offset} / 4 * lanes + lane) * 4 + offset % 4;
}

/// One wave's view of memory.
struct WaveMemory {
  const ir::Program* program = nullptr;
  const Launch* launch = nullptr;
  std::byte* shared = nullptr;
  std::byte* local = nullptr;
  BlockState* block = nullptr;
};

/// The operands of one operation. Data is `access.count` rows of `program.lanes` elements, each a
/// uint32_t, or a uint64_t for 8-byte elements.
struct WaveAccess {
  ir::Access access;
  uint64_t lanes = 0;
  const uint64_t* addresses = nullptr;  ///< One per lane.
  /// The global range that this operation used last. It is consulted first, and updated. For a
  /// store or an atomic it only ever holds a writable range.
  Range* lastRange = nullptr;
};

/// The lowest lane that failed. Lanes below it have had their effect.
struct LaneFault {
  FaultKind kind = FaultKind::IllegalAddress;
  unsigned lane = 0;
  uint64_t address = 0;
};

/// Leaves the other lanes of `results` as they are.
std::optional<LaneFault> load(const WaveMemory& memory, const WaveAccess& operation, void* results);

/// Where lanes collide, the highest wins.
std::optional<LaneFault> store(const WaveMemory& memory, const WaveAccess& operation,
                               const void* values);

/// `expected` is only for CompareExchange. `results` is null when nothing reads them.
std::optional<LaneFault> atomic(const WaveMemory& memory, const WaveAccess& operation,
                                const void* values, const void* expected, void* results);

/// Runs an ir::Opcode::Service in each of `lanes`. `arguments` is rows of one word per lane.
std::optional<LaneFault> serve(const WaveMemory& memory, ir::Service service, uint64_t block,
                               unsigned wave, uint64_t lanes, std::span<const uint64_t> arguments,
                               uint64_t* results);

}  // namespace lockstep::engine
