// The launches, copies and fills that a kernel asks for. They run one after another once it has
// ended, which is an order that CUDA allows: nothing lets a kernel wait for them.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "virtual_gpu/device/context.h"
#include "virtual_gpu/device/launch/request.h"

namespace lockstep::device {

class Children {
 public:
  using Make = std::function<std::unique_ptr<Command>()>;

  Children(Context& context, FunctionPointer parent)
      : context_(context), parent_(std::move(parent)) {}

  /// `submission` is the address of a __lockstep::Submission. Any thread may call it.
  engine::ServiceResult submit(const engine::Caller& caller, uint64_t submission);

  /// Null after the last.
  std::unique_ptr<Command> takeNext();

 private:
  Context& context_;
  FunctionPointer parent_;
  std::mutex mutex_;
  std::deque<Make> ordinary_;
  std::deque<Make> tail_;
  /// By block and thread.
  std::map<std::pair<uint64_t, uint32_t>, int> lastErrors_;
};

/// Runs `launch`, and then what it has put into `children`.
std::unique_ptr<Command> makeFamily(Context& context, std::unique_ptr<Command> launch,
                                    std::shared_ptr<Children> children);

}  // namespace lockstep::device
