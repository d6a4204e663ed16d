#include "tools/check/kernel_checker.h"

#include <fmt/core.h>

namespace lockstep::check {
namespace {

using engine::FaultKind;

class LaunchChecker final : public engine::LaunchObserver {
 public:
  LaunchChecker(DeviceState& device, CheckedKernel& kernel, const engine::Launch& launch)
      : device_(device), kernel_(kernel), launch_(launch) {
    device_.progress.unstartedBlocks += launch.grid.volume();
  }

  std::unique_ptr<engine::BlockObserver> observeRunner(const engine::BlockState& block) override {
    return std::make_unique<BlockChecker>(device_, kernel_, launch_, block, races_, startedBlocks_);
  }

  void endLaunch() override {
    device_.progress.unstartedBlocks -= launch_.grid.volume() - startedBlocks_;
    if (const std::optional<engine::Fault> fault = launch_.control->fault()) reportFault(*fault);
    kernel_.reporter.flush();
    if (!kernel_.build.forCheck && startedBlocks_ != 0) noteForeignCode();
  }

 private:
  void noteForeignCode() {
    kernel_.reporter.note(fmt::format(
        "some {} was not built by check: shared and local memory are checked only as a whole{}",
        kernel_.masksLanes() ? "RDNA3 code" : "PTX",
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
  const engine::Launch& launch_;
  LaunchRaces races_;
  uint64_t startedBlocks_ = 0;
};

class KernelChecker final : public engine::KernelObserver {
 public:
  KernelChecker(DeviceState& device, const engine::ObservedKernel& kernel, uint64_t id,
                const RecordSink& sink)
      : device_(device), kernel_{kernel.name, kernel.moduleName,    kernel.program,
                                 id,          Plan(kernel.program), Reporter(sink),
                                 {}} {}

  engine::Watch watch(const ir::Function& /*function*/, const ir::BasicBlock& /*block*/,
                      const ir::Operation& operation) override {
    return kernel_.plan.watchOf(operation);
  }

  std::unique_ptr<engine::LaunchObserver> beginLaunch(const engine::Launch& launch) override {
    return std::make_unique<LaunchChecker>(device_, kernel_, launch);
  }

 private:
  DeviceState& device_;
  CheckedKernel kernel_;
};

}  // namespace

std::unique_ptr<engine::KernelObserver> makeKernelChecker(DeviceState& device,
                                                          const engine::ObservedKernel& kernel,
                                                          uint64_t id, const RecordSink& sink) {
  return std::make_unique<KernelChecker>(device, kernel, id, sink);
}

}  // namespace lockstep::check
