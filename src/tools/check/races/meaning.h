// What an access is to the search for races, within a launch and across streams.
#pragma once

#include "tools/check/access.h"
#include "tools/check/scene.h"
#include "tools/check/streams/footprint.h"

namespace lockstep::check {

/// How an access is ordered in the source.
struct Strength {
  ir::Order order = ir::Order::Plain;
  ir::Scope scope = ir::Scope::Device;
};

struct Meaning {
  AccessKind kind = AccessKind::Read;
  Strength strength;
  bool isChecked = true;
  bool observes = false;   ///< It may read a flag.
  bool publishes = false;  ///< It may set one.
  bool bypassesCache = false;
  bool completesCopy = false;
};

Meaning meaningOf(const CheckedKernel& kernel, const Access& access, Strength strength);

inline Touch touchOf(const Access& access, const Meaning& meaning) {
  if (access.opcode() == ir::Opcode::Atomic) return Touch::Updates;
  if (access.writes()) return meaning.publishes ? Touch::Signals : Touch::Writes;
  return meaning.kind == AccessKind::Read ? Touch::Reads : Touch::Polls;
}

}  // namespace lockstep::check
