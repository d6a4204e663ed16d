#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

namespace lockstep::profile {

/// Tells standard error how far a long run has come. On a terminal a long launch has one line that
/// is redrawn and then erased; otherwise a line is added now and then.
class Progress {
 public:
  using Clock = std::chrono::steady_clock;

  struct Position {
    std::string_view kernel;
    uint64_t launch = 0;  ///< From 1.
    uint64_t blocksDone = 0;
    uint64_t blocks = 0;
    Clock::time_point start;
  };

  explicit Progress(bool shown);

  void update(const Position& position, Clock::time_point now);
  void endLaunch();

 private:
  bool shown_;
  bool onTerminal_;
  bool drawn_ = false;
  Clock::time_point lastShown_ = Clock::now();
};

}  // namespace lockstep::profile
