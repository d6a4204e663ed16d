// Lets an interpreter's own handling of Ctrl-C and of alarms end a wait for a kernel.
#pragma once

namespace lockstep::device {

/// Runs the interpreter's signal handlers, and says whether one has raised an exception.
using InterruptPoll = bool (*)();

/// That of the calling thread; usually null.
inline InterruptPoll& interruptPoll() {
  thread_local InterruptPoll poll = nullptr;
  return poll;
}

}  // namespace lockstep::device
