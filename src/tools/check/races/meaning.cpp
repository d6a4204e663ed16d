#include "tools/check/races/meaning.h"

namespace lockstep::check {
namespace {

using enum AccessKind;
using ir::Opcode;
using ir::Order;
using ir::Space;

Meaning plainMeaningOf(const CheckedKernel& kernel, const Access& access, Strength strength) {
  const CheckSite& site = access.site;
  const bool forBlock = strength.scope <= ir::Scope::Block && access.space == Space::Global;
  const AccessKind atomicRead = forBlock ? BlockAtomicRead : AtomicRead;
  const AccessKind atomicWrite = forBlock ? BlockAtomicWrite : AtomicWrite;
  const bool strong = strength.order != Order::Plain;
  if (access.opcode() == Opcode::Atomic) {
    // Triton's sums are acquires and releases, whose clocks would grow with every block.
    return {.kind = atomicWrite,
            .strength = strength,
            .observes = !site.ignoresResult,
            .publishes = kernel.masksLanes() || kernel.build.forCheck || kernel.plan.readsFlags(),
            .bypassesCache = true};
  }
  if (access.opcode() == Opcode::Store) {
    // A volatile store becomes a Signal in those lanes that have made a fence.
    return {.kind = strength.order > Order::Volatile ? atomicWrite : Write,
            .strength = strength,
            .publishes = strong,
            .bypassesCache = strong};
  }
  return {.kind = strong || site.seedsSwap ? atomicRead : Read,
          .strength = strength,
          .observes = strong,
          .bypassesCache = strong};
}

/// RDNA3 has no atomic loads and stores of their own, and needs no fence in shared memory.
Meaning meaningInForeignCode(const CheckedKernel& kernel, const Access& access, Strength strength) {
  const CheckSite& site = access.site;
  const bool shared = access.space == Space::Shared;
  const bool handsOver = shared && kernel.plan.pollsShared();
  if (access.opcode() == Opcode::Atomic && shared && (handsOver || site.decides))
    strength.order = Order::AcquireRelease;
  Meaning meaning = plainMeaningOf(kernel, access, strength);
  if (access.opcode() == Opcode::Load) {
    if (shared && site.pollsShared) meaning.strength = {Order::Acquire, ir::Scope::Block};
    meaning.observes |= shared && site.pollsShared;
    meaning.isChecked &= !meaning.observes;
  } else if (access.opcode() == Opcode::Store && access.bytes() <= 8) {
    if (handsOver) meaning.strength = {Order::Release, ir::Scope::Block};
    meaning.publishes = handsOver || (!shared && site.followsFence);
    if (!shared && site.followsFence) meaning.kind = Signal;
  }
  return meaning;
}

}  // namespace

Meaning meaningOf(const CheckedKernel& kernel, const Access& access, Strength strength) {
  return kernel.lanesInStep() ? meaningInForeignCode(kernel, access, strength)
                              : plainMeaningOf(kernel, access, strength);
}

}  // namespace lockstep::check
