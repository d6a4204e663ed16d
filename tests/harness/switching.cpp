#include "harness/switching.h"

#include <gtest/gtest.h>

#include "virtual_gpu/interpreter/interpreter.h"

namespace lockstep::harness {
namespace {

using engine::RunStatus;

class SwitchingRunner final : public engine::SingleBlockRunner {
 public:
  SwitchingRunner(const SwitchingKernel& kernel, const engine::RunnableKernel& interpreted,
                  const engine::Launch& launch)
      : kernel_(kernel), interpreted_(interpreted), launch_(launch) {}

  void start(uint64_t block) override {
    auto runner = interpreted_.newBlockRunner(launch_);
    runner->start(block);
    runner_ = std::move(runner);
  }

  RunStatus run(engine::BlockRange& blocks) override {
    while (runner_ || blocks.next < blocks.end) {
      if (!runner_) start(blocks.next++);
      engine::BlockRange none;
      const RunStatus status = runner_->run(none);
      if (status == RunStatus::Stopped) return status;
      if (status == RunStatus::Finished) {
        runner_.reset();
      } else if (const std::optional<engine::PausedBlock> block = runner_->pause()) {
        if (auto taker = kernel_.takeOver(launch_, *block)) runner_ = std::move(taker);
      }
      if (status == RunStatus::Yielded) return status;
    }
    return RunStatus::Finished;
  }

 private:
  const SwitchingKernel& kernel_;
  const engine::RunnableKernel& interpreted_;
  const engine::Launch& launch_;
  std::unique_ptr<engine::BlockRunner> runner_;
};

}  // namespace

SwitchingKernel::SwitchingKernel(const jit::Request& request, unsigned& blocksTakenOver)
    : request_(request),
      blocksTakenOver_(blocksTakenOver),
      interpreted_(interpreter::prepare(*request.program)) {}

std::unique_ptr<engine::SingleBlockRunner> SwitchingKernel::newBlockRunner(
    const engine::Launch& launch) const {
  return std::make_unique<SwitchingRunner>(*this, *interpreted_, launch);
}

std::unique_ptr<engine::BlockRunner> SwitchingKernel::takeOver(
    const engine::Launch& launch, const engine::PausedBlock& block) const {
  jit::Request request = request_;
  request.paused = &block;
  request.earlier = compiled_.empty() ? nullptr : compiled_.back().get();
  auto taker = request.earlier != nullptr ? request.earlier->takeOver(launch, block) : nullptr;
  if (!taker) {
    jit::Outcome outcome = jit::compile(request);
    if (!outcome.kernel) {
      EXPECT_EQ(outcome.whyNot, "its lanes stand in a function that is not inlined");
      return nullptr;
    }
    taker = compiled_.emplace_back(std::move(outcome.kernel))->takeOver(launch, block);
    EXPECT_TRUE(taker) << "code does not fit the block that it was made for";
  }
  ++blocksTakenOver_;
  return taker;
}

}  // namespace lockstep::harness
