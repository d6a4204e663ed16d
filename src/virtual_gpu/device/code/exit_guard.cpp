// exit() first destroys the calling thread's thread-local objects, and then runs static destructors
// and atexit() handlers, newest first. LLVM is loaded late and makes more static objects as it
// works, so only a thread-local object is sure to come first. For an exit from a thread that has
// none, a handler is registered anew before and after each step.
#include "virtual_gpu/device/code/exit_guard.h"

#include <dlfcn.h>
#include <unistd.h>
#include <unwind.h>

#include <condition_variable>
#include <cstdlib>
#include <list>
#include <mutex>

namespace lockstep::device {
namespace {

struct Guard {
  const pid_t process = ::getpid();
  std::mutex mutex;
  std::condition_variable stepEnded;
  std::list<std::atomic<bool>*> steps;
  bool exiting = false;
};

/// Never destroyed.
std::atomic<Guard*> theGuard = nullptr;

/// A forked child has none of the threads that its parent's guard waits for.
Guard& guard() {
  for (Guard* known = theGuard;;) {
    if (known != nullptr && known->process == ::getpid()) return *known;
    auto fresh = std::make_unique<Guard>();
    if (theGuard.compare_exchange_strong(known, fresh.get())) return *fresh.release();
  }
}

void finishSteps() {
  Guard& state = guard();
  std::unique_lock lock(state.mutex);
  state.exiting = true;
  for (std::atomic<bool>* abandon : state.steps) *abandon = true;
  state.stepEnded.wait(lock, [&] { return state.steps.empty(); });
}

/// Thread-local objects are also destroyed when only their thread ends.
bool isInsideExit() {
  struct Search {
    void* function = ::dlsym(RTLD_NEXT, "exit");
    bool found = false;
  } search;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* argument) {
        auto& wanted = *static_cast<Search*>(argument);
        wanted.found |= reinterpret_cast<void*>(_Unwind_GetRegionStart(frame)) == wanted.function;
        return wanted.found ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &search);
  return search.found;
}

struct ThreadWatcher {
  ~ThreadWatcher() {
    if (::gettid() == ::getpid() || isInsideExit()) finishSteps();
  }
};

[[gnu::constructor]] void guardExitFromLoadingThread() { guardExitFromThisThread(); }

}  // namespace

void runUnlessExiting(std::atomic<bool>& abandon, const std::function<void()>& step) {
  Guard& state = guard();
  std::unique_lock lock(state.mutex);
  if (state.exiting) return;
  const auto entry = state.steps.insert(state.steps.end(), &abandon);
  lock.unlock();
  std::atexit(finishSteps);
  step();
  std::atexit(finishSteps);
  lock.lock();
  state.steps.erase(entry);
  state.stepEnded.notify_all();
}

bool isExiting() {
  const std::scoped_lock lock(guard().mutex);
  return guard().exiting;
}

void guardExitFromThisThread() { [[maybe_unused]] thread_local const ThreadWatcher watcher; }

}  // namespace lockstep::device
