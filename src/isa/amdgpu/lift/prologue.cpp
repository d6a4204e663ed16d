#include "isa/amdgpu/lift/prologue.h"

#include "isa/amdgpu/arguments.h"

namespace lockstep::amdgpu {
namespace {

using ir::Special;

Value onAxis(Wave& w, Special x, unsigned axis) {
  return w.special(static_cast<Special>(static_cast<unsigned>(x) + axis));
}

std::vector<Value> userSgprValues(Wave& w, UserSgpr which, const KernelEntry& kernel) {
  const auto dispatchField = [&](size_t offset) {
    return w.add(w.special(Special::ArgumentAddress), dispatchOffset(kernel) + offset);
  };
  switch (which) {
    case UserSgpr::PrivateSegmentBuffer:
      return {w.b64(0), w.b64(0)};
    case UserSgpr::DispatchPointer:
      return {dispatchField(0)};
    case UserSgpr::ArgumentPointer:
      return {w.special(Special::ArgumentAddress)};
    case UserSgpr::DispatchId:
      return w.load({.elementBytes = 8, .perWave = true}, dispatchField(offsetof(Dispatch, id)));
    case UserSgpr::PrivateSegmentSize:
      return w.load({.perWave = true}, dispatchField(offsetof(Dispatch, scratchBytes)));
    case UserSgpr::QueuePointer:
    case UserSgpr::FlatScratchInit:
      break;
  }
  return {w.b64(0)};
}

/// Whether this is the group's first wave, its index, and the number of waves.
Value groupInfo(Wave& w) {
  Value threads = w.special(Special::BlockSizeX);
  for (unsigned axis = 1; axis < 3; ++axis) {
    threads = w.mul(threads, onAxis(w, Special::BlockSizeX, axis));
  }
  const Value waves = w.binary(Opcode::DivU, w.add(threads, w.lanes() - 1), w.lanes());
  const Value index = w.special(Special::Wave);
  return w.bitOr(w.bitOr(w.shl(toWord(w, w.eq(index, 0)), 31), w.shl(index, 20)), waves);
}

}  // namespace

void liftPrologue(Wave& wave, const KernelEntry& kernel) {
  const Descriptor& descriptor = kernel.descriptor;
  wave.write(kExec, wave.ballot(wave.active()));
  wave.setMode(~uint32_t{0}, wave.b32(descriptor.mode));

  unsigned next = 0;
  for (const UserSgpr which : descriptor.userSgprs) {
    for (const Value value : userSgprValues(wave, which, kernel)) {
      wave.write(next, value);
      next += ir::bitWidth(value.type) / 32;
    }
  }
  next = descriptor.userSgprCount;
  for (const unsigned axis : descriptor.groupIdAxes) {
    wave.write(next++, onAxis(wave, Special::BlockX, axis));
  }
  if (descriptor.groupInfo) wave.write(next, groupInfo(wave));

  Value ids = wave.special(Special::ThreadX);
  for (unsigned axis = 1; axis < descriptor.threadIdAxes; ++axis) {
    ids = wave.bitOr(ids, wave.shl(onAxis(wave, Special::ThreadX, axis), 10 * axis));
  }
  wave.writeAllLanes(kFirstVgpr, ids);
}

}  // namespace lockstep::amdgpu
