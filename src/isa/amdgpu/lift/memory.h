// What the instructions for every kind of memory share.
#pragma once

#include "isa/amdgpu/lift/wave.h"

namespace lockstep::amdgpu {

struct Place {
  ir::Space space = ir::Space::Global;
  Value address;
  /// Where this is false, a load or an atomic gives zero and nothing is written.
  std::optional<Value> inRange = {};
  ir::Order order = ir::Order::Plain;
};

/// The data of a load or store.
struct Transfer {
  uint8_t bytes = 4;
  bool isSigned = false;
  Half half = Half::Both;  ///< Of the register.

  unsigned words() const { return (bytes + 3) / 4; }
};

std::vector<Value> load(Wave& w, const Place& place, Transfer transfer);
void writeLoaded(Wave& w, unsigned code, Transfer transfer, std::span<const Value> words);
void store(Wave& w, const Place& place, Transfer transfer, unsigned code);

/// An atomic operation, on a value and, for some, a second one.
struct Update {
  using Combine = Value (*)(Wave& w, Value old, Value first, Value second);

  ir::AtomicKind kind = ir::AtomicKind::Add;
  Number number = Number::U32;
  bool hasSecond = false;
  bool negates = false;       ///< The first value.
  Combine combine = nullptr;  ///< The new contents, if no kind gives them.
};

/// The old contents. No value from before this call may be used after it.
Value update(Wave& w, const Place& place, const Update& operation, unsigned first, unsigned second);

/// The Combine of the floating-point compare-and-swap.
Value swapIfEqualFloat(Wave& w, Value old, Value replacement, Value expected);

// Those of the atomics that LDS and memory share.
Value subtractToZero(Wave& w, Value old, Value value, Value);
Value subtractIfEnough(Wave& w, Value old, Value value, Value);
Value addHalves(Wave& w, Value old, Value pair, Value);
Value addBfloats(Wave& w, Value old, Value pair, Value);

/// The fields of a buffer resource descriptor.
struct BufferResource {
  BufferResource(Wave& w, unsigned code);

  Value base;  ///< A b64.
  Value stride;
  Value swizzle;
  Value records;
  Value lastWord;
};

/// Of the bytes that start `offset` into those of a MUBUF instruction.
Place bufferPlace(Wave& w, const Instruction& in, unsigned offset, unsigned bytes);

}  // namespace lockstep::amdgpu
