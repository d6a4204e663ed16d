// What is known of a command in a stream, and of what it has done.
#pragma once

#include "lockstep/check.h"
#include "tools/check/streams/footprint.h"
#include "virtual_gpu/engine/work_observer.h"

namespace lockstep::check {

struct Command {
  engine::WorkKind kind = engine::WorkKind::Step;
  engine::StreamKind stream = engine::StreamKind::NonBlocking;
  HostStack submittedBy;
  const char* name = nullptr;  ///< Of a library call.
  std::string kernel = {};
  uint64_t kernelId = 0;
  /// It waits for flags, or makes a fence after reading them.
  bool acquires = false;
};

/// The bytes that a command has accessed in one way, at one place.
struct Trace {
  std::shared_ptr<const Command> command;
  Footprint::Key key;
  FindingPlace place;  ///< In its kernel, if it has one.
  ByteSet bytes;

  Touch touch() const { return key.second; }
};

}  // namespace lockstep::check
