#include "tools/debug/link.h"

#include <csignal>

namespace lockstep::debug {
namespace {

/// A program does not outlive its debugger.
Json await(Channel& channel) {
  std::optional<Json> request = channel.receive(/*waits=*/true);
  if (!request) ::raise(SIGKILL);
  return std::move(request).value_or(Json());
}

}  // namespace

Channel& Link::channel() {
  if (channel_) return *channel_;
  Channel& made = channel_.emplace(Channel::connectTo(folder_));
  take(await(made));
  return made;
}

bool Link::take(const Json& request) {
  if (request.at("do") == "pause") {
    wantsPause_ = request.at("is");
  } else if (request.at("do") == "breakpoints") {
    breakpoints_ = request.at("list");
    ++version_;
  } else {
    return false;
  }
  return true;
}

std::shared_ptr<const KernelBreakpoints> Link::update(const KernelMap& map, Placed& placed) {
  const std::scoped_lock lock(mutex_);
  while (const std::optional<Json> request = channel().receive(/*waits=*/false)) take(*request);
  if (!channel().isOpen()) ::raise(SIGKILL);
  if (std::exchange(placed.version, version_) == version_) return placed.breakpoints;
  placed.breakpoints = std::make_shared<KernelBreakpoints>(map, breakpoints_);
  for (const KernelBreakpoints::Entry& entry : placed.breakpoints->entries()) {
    const unsigned line = entry.lines.empty() ? 0 : map.lines[entry.lines.front()].line;
    channel().send({{"event", "placed"}, {"id", entry.breakpoint.id}, {"line", line}});
  }
  return placed.breakpoints;
}

void Link::converse(const Json& stop, const std::function<Json(const Json&)>& answer) {
  const std::scoped_lock lock(mutex_);
  channel().send(stop);
  for (;;) {
    const Json request = await(channel());
    if (take(request)) continue;
    try {
      channel().send({{"reply", answer(request)}});
      if (request.at("do") == "resume") return;
    } catch (const std::exception& error) {
      channel().send({{"error", error.what()}});
    }
  }
}

void Link::tell(const Json& event) {
  const std::scoped_lock lock(mutex_);
  channel().send(event);
}

}  // namespace lockstep::debug
