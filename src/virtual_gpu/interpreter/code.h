// A decoded program, and the state of a wave that runs it.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "virtual_gpu/engine/observer.h"

namespace lockstep::interpreter {

using engine::Slot;

/// An instruction works on this many lanes, so a wave of 64 takes two for most operations.
constexpr unsigned kHalf = 32;

struct Frame;
struct Instruction;

/// Does its work and goes on to the next handler by a tail call. The chain ends by giving the
/// instruction that needs the wave's scheduler, or null after a fault has been reported.
using Handler = const Instruction* (*)(const Instruction*, Frame*);

/// `result`, `mask` and, unless a handler says otherwise, the operands are offsets in the frame.
struct Instruction {
  Handler run = nullptr;
  uint32_t result = 0;
  uint32_t a = 0;
  uint32_t b = 0;
  uint32_t c = 0;
  uint32_t mask = 0;  ///< The lanes to write or to access.
  uint32_t site = 0;
};

/// What does not fit an instruction, for memory, control flow, observers and rare operations.
struct OperationDetail {
  const ir::Operation* operation = nullptr;
  ir::Access access;
  uint64_t displacement = 0;  ///< Added to the address.
  uint32_t function = 0;      ///< The one it is in.
  uint32_t tag = 0;           ///< The observer's.
  bool isWatched = false;
  std::vector<Slot> operands;
  std::vector<Slot> results;
  std::vector<uint32_t> callees;
};

/// A slot that holds the same throughout a launch.
struct Invariant {
  ir::Opcode opcode = ir::Opcode::Constant;  ///< Of class Source.
  uint64_t immediate = 0;
  Slot slot;
};

struct DecodedFunction {
  uint32_t entry = 0;
  std::vector<uint32_t> blockStarts;
  std::vector<uint32_t> blockRestarts;         ///< Where a backward jump lands.
  std::vector<std::optional<Slot>> variables;  ///< Empty for one that nothing reads.
  std::vector<Slot> slots;                     ///< Those of `variables` that are not empty.
};

struct Code {
  const ir::Program* program = nullptr;
  std::vector<Instruction> instructions;
  std::vector<OperationDetail> sites;
  std::vector<Invariant> invariants;
  std::vector<DecodedFunction> functions;
  uint32_t frameBytes = 0;
  bool arrivesWithoutWaiting = false;  ///< So barriers know more than where the lanes stand.
};

/// Memory that b32 offsets address.
struct Window {
  std::byte* base = nullptr;
  uint64_t size = 0;
};

/// The start of a wave's registers; the slots follow. Each function's variables have fixed slots,
/// as on hardware, which lanes in different calls can share because they write only their own part.
struct alignas(64) Frame {
  uint64_t active = 0;
  uint64_t everyLane = ~uint64_t{0};
  uint64_t permitted = 0;  ///< The active lanes that an observer has not told to skip an access.
  uint64_t live = 0;
  /// Other lanes are ready to run from this instruction, so no jump may reach or pass it.
  uint32_t limit = 0;
  std::array<uint32_t, 4> blockPosition{};  ///< And its rank in the cluster.
  const Instruction* instructions = nullptr;
  const OperationDetail* sites = nullptr;
  engine::Range* lastRanges = nullptr;  ///< One per site.
  const std::atomic<bool>* stop = nullptr;
  uint64_t* fuel = nullptr;  ///< The trips that are left until the block is interrupted.
  ir::CanonicalNans nans;
  unsigned lanes = 0;
  unsigned wave = 0;
  std::array<Window, 4> windows{};  ///< By ir::Space.
  engine::WaveMemory memory;
  uint64_t block = 0;
  engine::BlockObserver* observer = nullptr;

  std::byte* registers() { return reinterpret_cast<std::byte*>(this); }
  engine::Row row(Slot slot) { return {registers(), slot}; }
};

/// The bytes of half a wave's values.
constexpr uint32_t halfBytes(ir::Type type) { return kHalf * ir::bitWidth(type) / 8; }

constexpr uint32_t offsetOfHalf(Slot slot, unsigned half) {
  return slot.offset + (slot.shape == ir::Shape::PerLane ? half * halfBytes(slot.type) : 0);
}

}  // namespace lockstep::interpreter
