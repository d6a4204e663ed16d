#include "tools/debug/debugger.h"

#include "tools/debug/block_debugger.h"

namespace lockstep::debug {
namespace {

struct Shared {
  explicit Shared(const std::filesystem::path& folder) : link(folder) {}

  Link link;
  std::atomic<uint64_t> launches = 0;
};

class LaunchDebugger final : public engine::LaunchObserver {
 public:
  LaunchDebugger(Shared& shared, KernelMap& map, Link::Placed& placed, const engine::Launch& launch,
                 engine::KernelObserver* checker)
      : timeline_(shared.link, map, placed, launch, ++shared.launches),
        map_(map),
        launch_(launch),
        kernelChecker_(checker) {
    beginChecking();
  }

  std::unique_ptr<engine::BlockObserver> observeRunner(const engine::BlockState& block) override {
    return makeBlockDebugger(timeline_, map_, launch_, block,
                             checker_ ? checker_->observeRunner(block) : nullptr);
  }

  bool isTrial() const override { return timeline_.isRewinding(); }

  bool endTrial() override {
    launch_.control->reset();
    if (checker_) checker_->endLaunch();
    timeline_.rewind();
    beginChecking();
    return true;
  }

  void endLaunch() override {
    if (checker_) checker_->endLaunch();
    timeline_.end();
  }

 private:
  void beginChecking() {
    if (kernelChecker_ != nullptr) checker_ = kernelChecker_->beginLaunch(launch_);
  }

  Timeline timeline_;
  KernelMap& map_;
  const engine::Launch& launch_;
  engine::KernelObserver* kernelChecker_;
  std::unique_ptr<engine::LaunchObserver> checker_;
};

class KernelDebugger final : public engine::KernelObserver {
 public:
  KernelDebugger(std::shared_ptr<Shared> shared, const engine::ObservedKernel& kernel,
                 std::unique_ptr<engine::KernelObserver> checker)
      : shared_(std::move(shared)), map_(kernel), checker_(std::move(checker)) {}

  engine::Watch watch(const ir::Function& function, const ir::BasicBlock& block,
                      const ir::Operation& operation) override {
    return map_.watch(function, operation,
                      checker_ ? checker_->watch(function, block, operation) : engine::Watch{});
  }

  bool readsVariables() const override { return true; }
  void placed(uint32_t function, std::span<const std::optional<engine::Slot>> variables) override {
    map_.slots[function].assign(variables.begin(), variables.end());
  }

  bool wantsLaunch() override {
    return !shared_->link.update(map_, placed_)->entries().empty() || shared_->link.wantsPause() ||
           checker_;
  }

  std::unique_ptr<engine::LaunchObserver> beginLaunch(const engine::Launch& launch) override {
    return std::make_unique<LaunchDebugger>(*shared_, map_, placed_, launch, checker_.get());
  }

 private:
  std::shared_ptr<Shared> shared_;
  KernelMap map_;
  Link::Placed placed_;
  std::unique_ptr<engine::KernelObserver> checker_;
};

class NoWork final : public engine::WorkObserver {
  void beginTurn() override {}
  void endTurn(bool /*completes*/) override {}
};

class Debugger final : public engine::DeviceObserver {
 public:
  explicit Debugger(std::shared_ptr<Shared> shared) : shared_(std::move(shared)) {}

  bool wantsTwins() const override { return true; }

  // So that the host stands still with its kernel.
  bool followsWork() const override { return true; }
  engine::WorkPointer submitted(const engine::WorkFacts& /*facts*/,
                                std::span<const engine::WorkPointer> /*after*/) override {
    return work_;
  }

  void faultedUnwatched() override { shared_->link.tell({{"event", "faulted"}}); }

  std::unique_ptr<engine::KernelObserver> observeKernel(
      const engine::ObservedKernel& kernel) override {
    return std::make_unique<KernelDebugger>(shared_, kernel, nullptr);
  }

 private:
  std::shared_ptr<Shared> shared_;
  engine::WorkPointer work_ = std::make_shared<NoWork>();
};

}  // namespace

std::unique_ptr<engine::DeviceObserver> makeDebugger(const std::filesystem::path& folder,
                                                     std::optional<check::CheckerOptions> checks) {
  const auto shared = std::make_shared<Shared>(folder);
  if (!checks) return std::make_unique<Debugger>(shared);
  checks->wrap = [shared](const engine::ObservedKernel& kernel,
                          std::unique_ptr<engine::KernelObserver> checker) {
    return std::make_unique<KernelDebugger>(shared, kernel, std::move(checker));
  };
  const auto keep = [folder](const std::string& record) {
    catchFinding(record);
    appendRecord(folder / "records", record);
  };
  return check::makeChecker(keep, std::move(*checks));
}

}  // namespace lockstep::debug
