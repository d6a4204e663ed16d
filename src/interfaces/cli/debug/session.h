// A debugging session, as the prompt and the editors' protocol both drive it.
#pragma once

#include <list>

#include "interfaces/cli/debug/subject.h"
#include "tools/debug/protocol.h"

namespace lockstep::cli {

using debug::Breakpoint;
using debug::Goal;
using debug::Json;
using debug::Stop;

struct UserBreakpoint : Breakpoint {
  bool isEnabled = true;
  bool isTemporary = false;
  unsigned hits = 0;
  std::optional<unsigned> placedLine = {};  ///< Once a kernel has had code for it.
};

/// A launch that stands still.
struct Halt {
  Stop stop;
  Dim3 grid;
  Dim3 block;
  unsigned lanes = 0;
  bool hasVariables = false;
  std::string watched = {};  ///< The expression, if a write has stopped it.
};

class Session {
 public:
  enum class Event : uint8_t { Stopped, Exited, Input, Signal };

  struct Listener {
    std::function<void(const std::string& text)> onNote;
    std::function<void(const std::string& text, bool isError)> onOutput = {};
    /// A breakpoint's own line has no code, and so it stands on a later one.
    std::function<void(const Breakpoint&, unsigned line)> onMoved = {};
  };

  Session(Arguments arguments, Subject::Streams streams, Listener listener)
      : arguments_(std::move(arguments)), streams_(streams), listener_(std::move(listener)) {}

  const Arguments& arguments() const { return arguments_; }
  const std::vector<UserBreakpoint>& breakpoints() const { return breakpoints_; }
  /// Gives its number. Fails if its condition is malformed.
  unsigned add(UserBreakpoint breakpoint);
  void change(unsigned id, const std::function<void(UserBreakpoint&)>& edit);
  void remove(unsigned id);

  /// From the start, even if it is running.
  void start();
  void kill();
  bool isAlive() const { return subject_ != nullptr; }
  bool isRunning() const { return isAlive() && !halt_; }
  /// Of the last run that ended by itself.
  std::optional<int> exitStatus() const { return exitStatus_; }

  /// Until the running subject stops or ends, `input` can be read, or a signal is caught.
  Event wait(int input = -1);
  void pause();
  bool isPausing() const { return isPausing_; }

  // The rest fail unless it has stopped.

  const Halt& halt() const;
  /// A wait() must follow.
  void resume(Goal::Kind kind, bool isBackward = false, const std::string& written = "");
  /// See tools/debug/queries.cpp. Unless it has a focus, it is about the chosen frame.
  Json ask(Json request);
  /// Those that the user has entered. Each has its "focus".
  Json stackOf(uint32_t thread);

  debug::Focus focus() const;
  /// Without running: it may not have started yet.
  void choose(debug::Focus focus);
  /// As the user counts them.
  unsigned frame() const { return focus().frame - hiddenIn(focus_.thread); }
  /// True if the launch must move to where the thread is alive; then a wait() must follow.
  bool goTo(uint64_t block, uint32_t thread);

 private:
  unsigned hiddenIn(uint32_t thread) const;
  Json breakpointsMessage() const;
  void publish();
  void broadcast(const Json& message);
  bool listen();
  void takeStop(const Json& event);
  void takeOutput();
  void finish();

  Arguments arguments_;
  Subject::Streams streams_;
  Listener listener_;
  std::vector<UserBreakpoint> breakpoints_;
  unsigned lastId_ = 0;
  std::list<debug::Channel> channels_;
  std::unique_ptr<Subject> subject_;  ///< It must end before its channels do.
  bool isChecked_ = false;
  debug::Channel* stopped_ = nullptr;
  std::optional<Halt> halt_;
  debug::Focus focus_;
  std::string written_;
  bool hasStepped_ = false;  ///< Into an inlined call, for which nothing needs to run.
  bool isPausing_ = false;
  bool hasFaultedUnwatched_ = false;
  std::optional<int> exitStatus_;
};

}  // namespace lockstep::cli
