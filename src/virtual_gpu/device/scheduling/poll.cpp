#include "virtual_gpu/device/scheduling/poll.h"

namespace lockstep::device {
namespace {

constexpr auto kPollInterval = std::chrono::microseconds(20);

class Poll final : public Command {
 public:
  Poll(const Context& context, std::function<bool()> holds)
      : context_(context), holds_(std::move(holds)) {}

  bool offersWork() const override { return !sleeps_; }
  bool isStalled() const override { return hasLooked_; }
  engine::WorkFacts facts() const override { return {engine::WorkKind::ValueWait}; }

  bool takeTurn(Turn& turn) override {
    if (context_.failure() != Failure::None || holds_()) return true;
    hasLooked_ = sleeps_ = true;
    turn.unlocked([] { std::this_thread::sleep_for(kPollInterval); });
    sleeps_ = false;
    return false;
  }

 private:
  const Context& context_;
  std::function<bool()> holds_;
  bool sleeps_ = false;
  bool hasLooked_ = false;
};

}  // namespace

std::unique_ptr<Command> makePoll(const Context& context, std::function<bool()> holds) {
  return std::make_unique<Poll>(context, std::move(holds));
}

}  // namespace lockstep::device
