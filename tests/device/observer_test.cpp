#include "virtual_gpu/engine/device_observer.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "isa/ptx/module.h"
#include "virtual_gpu/device/launch/launch.h"
#include "virtual_gpu/device/memory/transfer.h"

namespace lockstep::device {
namespace {

class LaunchRecorder : public engine::KernelObserver, public engine::LaunchObserver {
 public:
  LaunchRecorder(std::vector<std::string>& log, std::string subject)
      : log_(log), subject_(std::move(subject)) {}

  engine::Watch watch(const ir::Function&, const ir::BasicBlock&, const ir::Operation&) override {
    return {};
  }

  std::unique_ptr<LaunchObserver> beginLaunch(const engine::Launch& launch) override {
    log_.push_back("starting " + subject_);
    return std::make_unique<LaunchRecorder>(log_, fmt::format("{} blocks", launch.grid.volume()));
  }

  std::unique_ptr<engine::BlockObserver> observeRunner(
      const engine::BlockState& /*block*/) override {
    return std::make_unique<engine::BlockObserver>();
  }
  void endLaunch() override { log_.push_back("ended " + subject_); }

 private:
  std::vector<std::string>& log_;
  std::string subject_;
};

class Recorder : public engine::DeviceObserver {
 public:
  explicit Recorder(std::vector<std::string>& log) : log_(log) {}

  void allocated(const engine::Allocation& allocation) override { record("allocated", allocation); }
  void released(const engine::Allocation& allocation) override { record("released", allocation); }

  void written(uint64_t /*address*/, uint64_t bytes, uint64_t /*source*/) override {
    log_.push_back(fmt::format("written {}", bytes));
  }

  std::unique_ptr<engine::KernelObserver> observeKernel(
      const engine::ObservedKernel& kernel) override {
    return std::make_unique<LaunchRecorder>(log_, kernel.name);
  }

 private:
  void record(const char* event, const engine::Allocation& allocation) {
    if (allocation.kind == engine::MemoryKind::Device)
      log_.push_back(fmt::format("{} {}", event, allocation.size));
  }

  std::vector<std::string>& log_;
};

TEST(Observer, HearsOfMemoryAndLaunchesInStreamOrder) {
  std::vector<std::string> log;
  Device device({.threads = 2}, std::make_unique<Recorder>(log));
  const auto module = std::make_shared<LoadedModule>(
      device,
      ptx::readModule(
          ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry nothing() { ret; }",
          "test.ptx"));
  {
    Context context(device);
    const uint64_t address = device.memory().allocate({.size = 64, .owner = &context});
    Stream& stream = *context.defaultStream();
    context.enqueue(stream, makeFill(context, {.to = {address}, .extent = {32}}));
    context.enqueue(
        stream,
        makeLaunch(context, {.function = {module, module->findFunction("nothing")}, .grid = {7}}));
  }
  EXPECT_THAT(log, testing::ElementsAre("allocated 64", "written 32", "starting nothing",
                                        "ended 7 blocks", "released 64"));
  EXPECT_EQ(device.target().name, "sm_75");
}

}  // namespace
}  // namespace lockstep::device
