#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <string>

#include "virtual_gpu/device/context.h"
#include "virtual_gpu/engine/launch.h"

namespace lockstep::device {

class Children;

/// printf, assert, malloc, free and launches for the threads of one launch.
class LaunchServices final : public engine::Services {
 public:
  LaunchServices(Context& context, Dim3 grid, Dim3 block, Children* children)
      : context_(context), children_(children), grid_(grid), block_(block) {}

  engine::ServiceResult serve(ir::Service service, const engine::Caller& caller,
                              std::span<const uint64_t> arguments) override;

  std::unique_lock<std::mutex> lockFor(ir::Service service) override;

  // The rest is for when the launch has ended.

  /// Ordered by block, so that it does not depend on the number of workers.
  std::string printedText() const;
  bool droppedText() const { return droppedText_; }

  /// The messages of the failed assertions in the lowest block, or nothing.
  const std::string& failedAssertion() const { return failedAssertion_; }

 private:
  engine::ServiceResult print(const engine::Caller& caller, uint64_t format, uint64_t packed);
  engine::ServiceResult failAssertion(const engine::Caller& caller,
                                      std::span<const uint64_t> arguments);
  engine::ServiceResult release(uint64_t address);

  Context& context_;
  Children* children_;
  std::atomic<Heap*> heap_ = nullptr;
  Dim3 grid_;
  Dim3 block_;
  std::mutex mutex_;
  std::map<uint64_t, std::deque<std::string>> textByBlock_;
  uint64_t textBytes_ = 0;
  bool droppedText_ = false;
  std::string failedAssertion_;
  uint64_t failedBlock_ = 0;
};

}  // namespace lockstep::device
