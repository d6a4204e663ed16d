#include "tools/profile/progress.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "support/messages.h"

namespace lockstep::profile {
namespace {

using namespace std::chrono_literals;

constexpr const char* kEraseLine = "\r\x1b[K";

/// As in "launch 2, reduce: 25% of its blocks, about 30 s left".
std::string describe(const Progress::Position& position, Progress::Clock::time_point now) {
  // Short, since a line that wraps cannot be redrawn.
  std::string name(position.kernel.substr(0, std::min<size_t>(position.kernel.find('('), 20)));
  std::ranges::replace_if(name, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  const double seconds = std::chrono::duration<double>(now - position.start).count();
  const std::string start = fmt::format("launch {}, {}: ", position.launch, name);
  if (position.blocksDone == 0) {
    return fmt::format("{}{:.0f} s in its first block", start, seconds);
  }
  const double done = static_cast<double>(position.blocksDone) / position.blocks;
  const double left = seconds / done - seconds;
  return fmt::format("{}{}% of its blocks, about {:.0f} {} left", start,
                     static_cast<int>(100 * done), left < 120 ? left : left / 60,
                     left < 120 ? "s" : "min");
}

}  // namespace

Progress::Progress(bool shown) : shown_(shown), onTerminal_(::isatty(STDERR_FILENO) != 0) {}

void Progress::update(const Position& position, Clock::time_point now) {
  const bool redraws = onTerminal_ && now - position.start >= 1s;
  if (!shown_ || now - lastShown_ < (redraws ? 250ms : 10s)) return;
  lastShown_ = now;
  if (!redraws) return note("{}", describe(position, now));
  std::fputs(fmt::format("{}lockstep: {}", kEraseLine, describe(position, now)).c_str(), stderr);
  drawn_ = true;
}

void Progress::endLaunch() {
  if (std::exchange(drawn_, false)) std::fputs(kEraseLine, stderr);
}

}  // namespace lockstep::profile
