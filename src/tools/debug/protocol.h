// What travels through a Channel.
//
// The command sends {"do": ...}: "breakpoints" and "pause" at any time, and during a stop "resume"
// and the questions of queries.h, each of which gets a {"reply"} or an {"error"}. The subject sends
// {"event": ...}: "stopped", "placed" for a breakpoint that has found its code, "faulted" for a
// launch that was not watched, and "note".
#pragma once

#include "support/debug_info.h"
#include "tools/debug/channel.h"

namespace lockstep::debug {

/// Bytes that threads may write.
struct Target {
  uint64_t address = 0;  ///< Generic.
  uint64_t bytes = 0;
  DebugType::Kind kind = DebugType::Kind::Void;
  // Shared memory is that of one block, and local memory that of one thread.
  uint64_t launch = 0;
  uint64_t block = 0;
  uint32_t thread = 0;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Target, address, bytes, kind, launch, block, thread)

struct Breakpoint {
  enum class Kind : uint8_t { Line, Function, Write, Nan, Fault, Finding };

  Kind kind = Kind::Line;
  std::string name = {};  ///< The end of a file's path, a function, or what is watched.
  unsigned line = 0;
  std::string condition = {};
  Target target = {};
  unsigned id = 0;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Breakpoint, kind, name, line, condition, target, id)

/// One of a thread's calls, counted from the innermost.
struct Focus {
  uint64_t block = 0;
  uint32_t thread = 0;
  unsigned frame = 0;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Focus, block, thread, frame)

/// Where to run to.
struct Goal {
  enum class Kind : uint8_t {
    Breakpoint,
    Line,      ///< The thread's next, in any call.
    LineHere,  ///< The same, but not in a deeper call.
    Caller,
    Instruction,
    InstructionHere,
    Write,   ///< To `target`, by any thread.
    Thread,  ///< Its first line, or backwards its last. Breakpoints do not count.
  };

  Kind kind = Kind::Breakpoint;
  bool isBackward = false;
  Focus focus = {};
  Target target = {};
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Goal, kind, isBackward, focus, target)

struct Stop {
  enum class Reason : uint8_t { Step, Breakpoint, Write, Nan, Fault, Finding, Pause, Start, End };

  Reason reason = Reason::Step;
  /// Its `frame` counts the inlined calls that start here too, and that a step is yet to enter.
  Focus focus = {};
  unsigned breakpoint = 0;
  std::string detail = {};  ///< For a finding, its record.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Stop, reason, focus, breakpoint, detail)

}  // namespace lockstep::debug
