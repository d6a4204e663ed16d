#include "tools/check/kernel_checker.h"

#include <fmt/core.h>

namespace lockstep::check {
namespace {

using engine::FaultKind;

/// A kernel that fails its trial is likely to fail the next too.
constexpr uint64_t kSkipsPerFailure = 8;

class LaunchChecker final : public engine::LaunchObserver {
 public:
  LaunchChecker(DeviceState& device, CheckedKernel& kernel, Lessons& lessons,
                const engine::Launch& launch, bool mayGoOnTrial)
      : device_(device),
        kernel_(kernel),
        lessons_(lessons),
        launch_(launch),
        state_{*Work::current()} {
    device_.progress.unstartedBlocks += launch.grid.volume();
    describeCommand();
    const bool isSkipped = lessons.launchesToSkip != 0;
    lessons.launchesToSkip -= isSkipped ? 1 : 0;
    if (mayGoOnTrial && !isSkipped && !launch.usesUnits && launch.cluster.volume() == 1 &&
        device.streams.runsAlone())
      startTrial();
  }

  std::unique_ptr<engine::BlockObserver> observeRunner(const engine::BlockState& block) override {
    hasRun_ = true;
    return std::make_unique<BlockChecker>(device_, kernel_, launch_, block, state_);
  }

  bool isTrial() const override { return state_.trial.has_value(); }
  bool isParallel() const override { return state_.trial && state_.trial->isParallel(); }

  bool endTrial() override {
    const Trial::Verdict verdict = state_.trial->end(launch_.control->stopped());
    state_.trial.reset();
    device_.progress.note();
    if (verdict == Trial::Verdict::TryAgain) startTrial();
    if (verdict == Trial::Verdict::Failed)
      lessons_.launchesToSkip = kSkipsPerFailure * ++lessons_.failures;
    return verdict != Trial::Verdict::Passed;
  }

  void endLaunch() override {
    device_.progress.unstartedBlocks -= launch_.grid.volume() - state_.startedBlocks;
    if (state_.trial) return state_.trial->keep();
    if (const std::optional<engine::Fault> fault = launch_.control->fault()) reportFault(*fault);
    kernel_.reporter.flush();
    if (!kernel_.build.forCheck && hasRun_) noteForeignCode();
    for (const auto& [key, bytes] : state_.work.footprint->sets())
      state_.work.places.try_emplace(key.first, placeOf(key.first));
  }

 private:
  void startTrial() {
    state_.trial.emplace(lessons_, state_.work, device_.regions,
                         !lessons_.needsOrder && launch_.schedule == 0, attempts_++);
  }

  void describeCommand() const {
    Command& command = *state_.work.command;
    command.kernel = kernel_.name;
    command.kernelId = kernel_.id;
    command.acquires = kernel_.plan.mayAcquire();
  }

  /// No thread is known.
  FindingPlace placeOf(uint16_t place) const {
    FindingPlace found = Scene(kernel_, launch_).place(kernel_.plan.siteAtPlace(place).origin(), 0);
    found.block = found.thread = std::nullopt;
    return found;
  }

  void noteForeignCode() {
    kernel_.reporter.note(fmt::format(
        "some {} was not built by check: shared and local memory are checked only as a whole{}",
        kernel_.masksLanes() ? "machine code" : "PTX",
        kernel_.masksLanes() ? ", and the lanes of a wave are taken to be in step" : ""));
  }

  /// The faults that the checkers cannot forestall: those of printf, of arguments and of the stack.
  void reportFault(const engine::Fault& fault) {
    if (!fault.why.empty()) return reportUnitFault(fault);
    const bool overflows = fault.kind == FaultKind::StackOverflow;
    if (!overflows && fault.kind > FaultKind::ReadOnlyAddress) return;
    if (!overflows && kernel_.reporter.hasReported(fault.origin)) return;
    Scene scene(kernel_, launch_);
    scene.block = fault.block;
    const bool misaligned = fault.kind == FaultKind::MisalignedAddress;
    const Diagnosis diagnosis =
        Bounds(scene, device_.regions)
            .locate(
                fault.access.space == ir::Space::Generic ? ir::Space::Global : fault.access.space,
                fault.address, 1);
    scene.report({misaligned ? FindingKind::Misaligned : diagnosis.kind, fault.origin, 0}, 1, [&] {
      return scene.finding(
          overflows ? "the stack overflows; cudaLimitStackSize sets its size"
                    : fmt::format("{}access {}", misaligned ? "misaligned " : "", diagnosis.where),
          {scene.place(fault.origin, fault.thread)});
    });
  }

  void reportUnitFault(const engine::Fault& fault) {
    const FindingKind kind = fault.kind == FaultKind::InvalidRequest ? FindingKind::InvalidOperation
                             : fault.kind == FaultKind::MisalignedAddress ? FindingKind::Misaligned
                             : fault.kind == FaultKind::ExitedBlock      ? FindingKind::UseAfterFree
                             : fault.kind == FaultKind::TensorMemoryLeak ? FindingKind::Leak
                                                                         : FindingKind::OutOfBounds;
    Scene scene(kernel_, launch_);
    scene.block = fault.block;
    scene.report({kind, fault.origin, 0}, 1, [&] {
      return scene.finding(fault.why, {scene.place(fault.origin, fault.thread)});
    });
  }

  DeviceState& device_;
  CheckedKernel& kernel_;
  Lessons& lessons_;
  const engine::Launch& launch_;
  LaunchState state_;
  unsigned attempts_ = 0;
  std::atomic<bool> hasRun_ = false;
};

class KernelChecker final : public engine::KernelObserver {
 public:
  KernelChecker(DeviceState& device, const engine::ObservedKernel& kernel, uint64_t id,
                const RecordSink& sink, const CheckerOptions& options)
      : device_(device),
        kernel_{kernel.name,          kernel.moduleName, kernel.program,     id,
                Plan(kernel.program), Reporter(sink),    kernel.info.wgpMode},
        lessons_(kernel_.plan.places()),
        mayGoOnTrial_(!kernel.info.usesHeap && !kernel.info.callsHost &&
                      !kernel_.plan.callsHeap() && !options.wrap),
        hasSchedule_(options.hasSchedule) {}

  engine::Watch watch(const ir::Function& /*function*/, const ir::BasicBlock& /*block*/,
                      const ir::Operation& operation) override {
    engine::Watch watch = kernel_.plan.watchOf(operation);
    watch.reordersLanes = hasSchedule_ && operation.opcode == ir::Opcode::Atomic;
    return watch;
  }

  std::unique_ptr<engine::LaunchObserver> beginLaunch(const engine::Launch& launch) override {
    return std::make_unique<LaunchChecker>(device_, kernel_, lessons_, launch, mayGoOnTrial_);
  }

 private:
  DeviceState& device_;
  CheckedKernel kernel_;
  Lessons lessons_;
  bool mayGoOnTrial_;  ///< What it does to the heap or asks of the host cannot be undone.
  bool hasSchedule_;
};

}  // namespace

std::unique_ptr<engine::KernelObserver> makeKernelChecker(DeviceState& device,
                                                          const engine::ObservedKernel& kernel,
                                                          uint64_t id, const RecordSink& sink,
                                                          const CheckerOptions& options) {
  return std::make_unique<KernelChecker>(device, kernel, id, sink, options);
}

}  // namespace lockstep::check
