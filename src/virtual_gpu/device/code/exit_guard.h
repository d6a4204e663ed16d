// exit() destroys LLVM's static objects, which must not happen under a compilation in another
// thread.
#pragma once

#include <atomic>
#include <functional>

namespace lockstep::device {

/// Runs a step that uses LLVM and does not throw, unless the program has begun to exit. An exit
/// meanwhile sets `abandon`, and waits for the step.
void runUnlessExiting(std::atomic<bool>& abandon, const std::function<void()>& step);

bool isExiting();

/// Lets the guard act before any static destructor, should this thread be the one to call exit().
void guardExitFromThisThread();

}  // namespace lockstep::device
