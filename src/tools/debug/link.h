// The subject's end of the conversation with the command.
#pragma once

#include <functional>
#include <mutex>

#include "tools/debug/stops.h"

namespace lockstep::debug {

/// Any thread may use it. While one has stopped, the others wait.
class Link {
 public:
  /// A kernel's breakpoints, as of some version of the list.
  struct Placed {
    uint64_t version = 0;
    std::shared_ptr<const KernelBreakpoints> breakpoints;
  };

  explicit Link(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// Takes in what has come, and gives the kernel's breakpoints.
  std::shared_ptr<const KernelBreakpoints> update(const KernelMap& map, Placed& placed);
  bool wantsPause() const { return wantsPause_; }

  /// Reports a stop, then replies to each request with `answer`, until one to resume has succeeded.
  void converse(const Json& stop, const std::function<Json(const Json&)>& answer);
  void tell(const Json& event);

 private:
  Channel& channel();
  /// False if the request needs a stop.
  bool take(const Json& request);

  std::filesystem::path folder_;
  std::mutex mutex_;
  std::optional<Channel> channel_;
  std::vector<Breakpoint> breakpoints_;
  uint64_t version_ = 0;
  std::atomic<bool> wantsPause_ = false;
};

}  // namespace lockstep::debug
