#include "virtual_gpu/device/launch/children.h"

#include <fmt/core.h>
#include <lockstep/device/launch_abi.h>

#include "support/c_api.h"
#include "virtual_gpu/device/launch/launch.h"
#include "virtual_gpu/device/memory/transfer.h"

namespace lockstep::device {
namespace {

using __lockstep::Submission;
using c_api::require;

// Values of cudaError_t.
constexpr int kInvalidConfiguration = 9;
constexpr int kInvalidDeviceFunction = 98;
constexpr int kOutOfResources = 701;

Children::Make launchFor(const Submission& wanted, const engine::Caller& caller, Context& context,
                         const FunctionPointer& parent) {
  std::deque<Function>& all = parent->module().functions();
  const auto found = std::ranges::find(all, wanted.target,
                                       [](const Function& each) { return each.info().address; });
  require(found != all.end(), kInvalidDeviceFunction);
  LaunchRequest request{.function = {parent, &*found},
                        .grid = {wanted.grid[0], wanted.grid[1], wanted.grid[2]},
                        .block = {wanted.block[0], wanted.block[1], wanted.block[2]},
                        .dynamicSharedBytes = wanted.sharedBytes,
                        .parameters = std::vector<std::byte>(parameterBytesOf(found->info())),
                        .gpu = context.gpu()};
  require(request.parameters.empty() || caller.read(wanted.source, request.parameters));
  try {
    checkLaunch(request);
  } catch (const LaunchRefused& refusal) {
    // Few kernels ask for their last error.
    context.console().warn(fmt::format("a launch from kernel {} is refused: {}",
                                       parent->displayName(), refusal.what()));
    using enum LaunchRefused::Reason;
    require(refusal.reason == Shape || refusal.reason == SharedMemory, kOutOfResources);
    throw c_api::ApiError{kInvalidConfiguration};
  }
  return [&context, request = std::move(request)] { return makeLaunch(context, request); };
}

Children::Make transferFor(const Submission& wanted, Context& context) {
  const auto requireMemory = [&](uint64_t address, bool writes) {
    const engine::Range range = context.reachableMemory().find(address);
    if (range.contains(address, wanted.bytes) && (range.writable || !writes)) return;
    if (engine::DeviceObserver* tool = context.device().observer())
      tool->refusedAccess(address, wanted.bytes, writes);
    context.console().warn(fmt::format("a kernel's copy or fill of {} bytes {} is refused",
                                       wanted.bytes,
                                       context.device().memory().describeStray(address)));
    require(false);
  };
  requireMemory(wanted.target, /*writes=*/true);
  if (wanted.kind == Submission::kFill) {
    const Fill fill{{wanted.target}, {wanted.bytes}, static_cast<uint32_t>(wanted.source)};
    return [&context, fill] { return makeFill(context, fill); };
  }
  requireMemory(wanted.source, /*writes=*/false);
  const Copy copy{{wanted.target}, {wanted.source}, {wanted.bytes}};
  return [&context, copy] { return makeCopy(context, copy); };
}

/// Feeds a stream of its own, and takes its next turn when that stream is idle.
class Family final : public Command {
 public:
  Family(Context& context, std::unique_ptr<Command> launch, std::shared_ptr<Children> children)
      : context_(context),
        stream_(context.createStream()),
        launch_(std::move(launch)),
        children_(std::move(children)) {}

  bool offersWork() const override { return !inTurn_ && (!fed_ || fed_->done()); }

  bool takeTurn(Turn& turn) override {
    inTurn_ = true;
    JobPointer fed;
    turn.unlocked([&] { fed = feed(); });
    inTurn_ = false;
    fed_ = fed;
    return fed == nullptr;
  }

 private:
  /// The job to wait for, or null at the end. There is no caller, so an error fails the context.
  JobPointer feed() try {
    if (context_.failure() != Failure::None) return nullptr;
    std::unique_ptr<Command> next = launch_ ? std::move(launch_) : children_->takeNext();
    return next ? context_.enqueue(*stream_, std::move(next)) : nullptr;
  } catch (const std::exception& error) {
    context_.reportFailure(fmt::format("cannot run a launch from a kernel: {}", error.what()), {});
    context_.fail(Failure::Other);
    return nullptr;
  }

  Context& context_;
  std::shared_ptr<Stream> stream_;
  std::unique_ptr<Command> launch_;
  std::shared_ptr<Children> children_;
  JobPointer fed_;
  bool inTurn_ = false;
};

}  // namespace

engine::ServiceResult Children::submit(const engine::Caller& caller, uint64_t submission) {
  Submission wanted{};
  if (!caller.read(submission, std::as_writable_bytes(std::span(&wanted, 1))))
    return {.fault = engine::FaultKind::IllegalAddress, .faultAddress = submission};
  if (wanted.kind == Submission::kGetDevice) return {.value = context_.gpu()};
  const std::scoped_lock lock(mutex_);
  const std::pair thread{caller.block(), caller.thread()};
  if (wanted.kind == Submission::kPeekError || wanted.kind == Submission::kTakeError) {
    const auto found = lastErrors_.find(thread);
    if (found == lastErrors_.end()) return {};
    const uint64_t error = found->second;
    if (wanted.kind == Submission::kTakeError) lastErrors_.erase(found);
    return {.value = error};
  }
  try {
    if (wanted.kind != Submission::kLaunch && wanted.bytes == 0) return {};
    (wanted.stream == __lockstep::kTailLaunchStream ? tail_ : ordinary_)
        .push_back(wanted.kind == Submission::kLaunch ? launchFor(wanted, caller, context_, parent_)
                                                      : transferFor(wanted, context_));
    return {};
  } catch (const c_api::ApiError& error) {
    return {.value = static_cast<uint64_t>(lastErrors_[thread] = error.code)};
  }
}

std::unique_ptr<Command> Children::takeNext() {
  std::deque<Make>& queue = ordinary_.empty() ? tail_ : ordinary_;
  if (queue.empty()) return nullptr;
  const Make make = std::move(queue.front());
  queue.pop_front();
  return make();
}

std::unique_ptr<Command> makeFamily(Context& context, std::unique_ptr<Command> launch,
                                    std::shared_ptr<Children> children) {
  return std::make_unique<Family>(context, std::move(launch), std::move(children));
}

}  // namespace lockstep::device
