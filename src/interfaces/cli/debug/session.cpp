#include "interfaces/cli/debug/session.h"

#include <poll.h>
#include <sys/socket.h>

#include "interfaces/cli/commands.h"
#include "support/error.h"
#include "support/records.h"
#include "support/text.h"
#include "tools/check/records/collect.h"
#include "tools/debug/expression.h"
#include "tools/report/check.h"
#include "tools/report/source_text.h"

namespace lockstep::cli {
namespace {

constexpr int kPollMilliseconds = 10;

Dim3 extentOf(const Json& three) { return {three.at(0), three.at(1), three.at(2)}; }

std::string describeFinding(const std::string& record) {
  const std::string text = report::toText(check::collectFindings({&record, 1}));
  return std::string(trim(std::string_view(text).substr(0, text.find("\nlockstep: "))));
}

}  // namespace

unsigned Session::add(UserBreakpoint breakpoint) {
  if (!breakpoint.condition.empty()) debug::parseExpression(breakpoint.condition);
  if (breakpoint.kind == Breakpoint::Kind::Finding && isAlive() && !isChecked_)
    listener_.onNote("The checks start with the next run.");
  if (breakpoint.kind == Breakpoint::Kind::Line) {
    const size_t lines = report::SourceText().lines(breakpoint.name).size();
    if (lines != 0 && breakpoint.line > lines)
      fail("'{}' has no line {}", breakpoint.name, breakpoint.line);
  }
  breakpoint.id = ++lastId_;
  breakpoints_.push_back(std::move(breakpoint));
  publish();
  return lastId_;
}

void Session::change(unsigned id, const std::function<void(UserBreakpoint&)>& edit) {
  const auto found = std::ranges::find(breakpoints_, id, &UserBreakpoint::id);
  if (found == breakpoints_.end()) fail("there is no breakpoint {}", id);
  UserBreakpoint changed = *found;
  edit(changed);
  if (!changed.condition.empty()) debug::parseExpression(changed.condition);
  *found = std::move(changed);
  publish();
}

void Session::remove(unsigned id) {
  if (std::erase_if(breakpoints_, [&](const Breakpoint& each) { return each.id == id; }) == 0)
    fail("there is no breakpoint {}", id);
  publish();
}

Json Session::breakpointsMessage() const {
  Json list = Json::array();
  for (const UserBreakpoint& each : breakpoints_) {
    if (each.isEnabled) list.push_back(static_cast<const Breakpoint&>(each));
  }
  return {{"do", "breakpoints"}, {"list", list}};
}

void Session::publish() { broadcast(breakpointsMessage()); }

void Session::broadcast(const Json& message) {
  for (debug::Channel& channel : channels_) channel.send(message);
}

void Session::start() {
  kill();
  isChecked_ = std::ranges::any_of(breakpoints_, [](const UserBreakpoint& each) {
    return each.kind == Breakpoint::Kind::Finding && each.isEnabled;
  });
  exitStatus_.reset();
  subject_ = std::make_unique<Subject>(arguments_, isChecked_, streams_);
}

void Session::kill() {
  subject_.reset();
  channels_.clear();
  halt_.reset();
  isPausing_ = hasStepped_ = false;
  // Another run has other addresses.
  std::erase_if(breakpoints_,
                [](const Breakpoint& each) { return each.kind == Breakpoint::Kind::Write; });
}

void Session::pause() {
  isPausing_ = isRunning();
  broadcast({{"do", "pause"}, {"is", isPausing_}});
}

Session::Event Session::wait(int input) {
  if (std::exchange(hasStepped_, false)) return Event::Stopped;
  for (;;) {
    const bool hasEnded = subject_->status().has_value();
    const bool hasStopped = listen();
    takeOutput();
    if (hasStopped) return Event::Stopped;
    if (hasEnded) {
      finish();
      return Event::Exited;
    }
    std::vector<pollfd> files{{input, POLLIN, 0}, {subject_->listener(), POLLIN, 0}};
    for (const FileDescriptor& output : subject_->outputs())
      files.push_back({output.get(), POLLIN, 0});
    for (const debug::Channel& channel : channels_)
      files.push_back({channel.descriptor(), POLLIN, 0});
    if (::poll(files.data(), files.size(), kPollMilliseconds) < 0) return Event::Signal;
    if (files[0].revents != 0) return Event::Input;
    if (files[1].revents == 0) continue;
    debug::Channel& channel = channels_.emplace_back(
        FileDescriptor(::accept4(subject_->listener(), nullptr, nullptr, SOCK_CLOEXEC)));
    channel.send(breakpointsMessage());
    channel.send({{"do", "pause"}, {"is", isPausing_}});
  }
}

/// True if a launch has stopped.
bool Session::listen() {
  for (debug::Channel& channel : channels_) {
    while (const std::optional<Json> event = channel.receive(/*waits=*/false)) {
      const std::string kind = event->at("event");
      if (kind == "stopped") {
        stopped_ = &channel;
        takeStop(*event);
        return true;
      }
      if (kind == "note") listener_.onNote(event->at("text"));
      hasFaultedUnwatched_ |= kind == "faulted";
      const auto placed =
          std::ranges::find(breakpoints_, event->value("id", 0U), &UserBreakpoint::id);
      if (placed == breakpoints_.end() || placed->placedLine) continue;
      const unsigned line = event->at("line");
      placed->placedLine = line;
      if (placed->kind == Breakpoint::Kind::Line && line != placed->line)
        listener_.onMoved(*placed, line);
    }
  }
  std::erase_if(channels_, [](const debug::Channel& channel) { return !channel.isOpen(); });
  return false;
}

void Session::takeStop(const Json& event) {
  Halt& halt =
      halt_.emplace(Halt{event.at("stop"), extentOf(event.at("grid")), extentOf(event.at("block")),
                         event.at("lanes"), event.at("hasVariables"), written_});
  focus_ = halt.stop.focus;
  if (isPausing_) pause();
  if (halt.stop.reason == Stop::Reason::Finding)
    halt.stop.detail = describeFinding(halt.stop.detail);
  const auto hit = std::ranges::find(breakpoints_, halt.stop.breakpoint, &UserBreakpoint::id);
  if (hit == breakpoints_.end()) return;
  ++hit->hits;
  halt.watched = hit->name;
  if (hit->isTemporary) remove(hit->id);
}

void Session::takeOutput() {
  for (FileDescriptor& output : subject_->outputs()) {
    std::string text;
    std::array<char, 65536> bytes;
    ssize_t count = -1;
    while (output && text.size() < 16 * bytes.size() &&
           (count = ::read(output.get(), bytes.data(), bytes.size())) > 0)
      text.append(bytes.data(), count);
    if (count == 0) output.close();
    if (!text.empty()) listener_.onOutput(text, &output != subject_->outputs().data());
  }
}

void Session::finish() {
  exitStatus_ = subject_->status();
  if (isChecked_)
    listener_.onNote(std::string(
        trim(report::toText(check::collectFindings(takeRecords(subject_->findings()))))));
  kill();
  for (const UserBreakpoint& each : breakpoints_) {
    if (each.kind <= Breakpoint::Kind::Function && each.isEnabled && !each.placedLine &&
        exitStatus_ != kUsageOrCompileError)
      listener_.onNote(fmt::format(
          "Breakpoint {} is in no kernel that ran. Check its spelling; for host code, use gdb.",
          each.id));
  }
  if (!std::exchange(hasFaultedUnwatched_, false)) return;
  add({{Breakpoint::Kind::Fault}});
  listener_.onNote(
      "The kernel that faulted had no breakpoint, and so ran unwatched. 'catch fault' is now set: "
      "run again to stop at the fault.");
}

const Halt& Session::halt() const {
  if (!halt_)
    fail("{}",
         isAlive() ? "the program is running" : "the program is not running; start it with 'run'");
  return *halt_;
}

debug::Focus Session::focus() const {
  halt();
  return focus_;
}

void Session::choose(debug::Focus focus) {
  halt();
  focus_ = focus;
}

unsigned Session::hiddenIn(uint32_t thread) const {
  const debug::Focus stop = halt().stop.focus;
  return stop.block == focus_.block && stop.thread == thread ? stop.frame : 0;
}

Json Session::ask(Json request) {
  const debug::Focus chosen = focus();
  if (!request.contains("focus")) request["focus"] = chosen;
  stopped_->send(request);
  std::optional<Json> answer = stopped_->receive(/*waits=*/true);
  if (!answer) {
    kill();
    fail("the program has gone");
  }
  if (answer->contains("error")) fail("{}", answer->at("error").get<std::string>());
  return std::move(answer->at("reply"));
}

Json Session::stackOf(uint32_t thread) {
  const uint64_t block = focus().block;
  Json shown = Json::array();
  for (unsigned index = 0;
       Json& frame : ask({{"do", "stack"}, {"focus", debug::Focus{block, thread}}})) {
    frame["focus"] = debug::Focus{block, thread, index};
    if (index++ >= hiddenIn(thread)) shown.push_back(std::move(frame));
  }
  return shown;
}

void Session::resume(Goal::Kind kind, bool isBackward, const std::string& written) {
  const debug::Focus from = focus();
  if (halt_ && kind == Goal::Kind::Line && !isBackward && hiddenIn(from.thread) != 0) {
    focus_.frame = hiddenIn(from.thread) - 1;
    halt_->stop = {Stop::Reason::Step, focus_};
    hasStepped_ = true;
    return;
  }
  Goal goal{kind, isBackward, from};
  if (kind == Goal::Kind::Write) goal.target = ask({{"do", "target"}, {"expression", written}});
  ask({{"do", "resume"}, {"goal", goal}});
  written_ = written;
  halt_.reset();
}

bool Session::goTo(uint64_t block, uint32_t thread) {
  const debug::Focus wanted{block, thread};
  if (ask({{"do", "presence"}, {"focus", wanted}})) {
    focus_ = wanted;
    focus_.frame = hiddenIn(thread);
    return false;
  }
  ask({{"do", "resume"}, {"goal", Goal{Goal::Kind::Thread, false, wanted}}});
  halt_.reset();
  return true;
}

}  // namespace lockstep::cli
