// `check`: watches the virtual GPU, and sends FindingRecord lines to a sink.
#pragma once

#include "support/records.h"
#include "virtual_gpu/engine/device_observer.h"

namespace lockstep::check {

struct CheckerOptions {
  /// As namesKernel() takes them. If there are any, other kernels run unwatched.
  std::vector<std::string> kernels;
  bool hasSchedule = false;  ///< The device follows a seeded one.
  /// It then handles SIGSEGV, which only one device of a process can.
  bool watchesHost = false;
  /// For a debugger, which then sees each event first. Launches do not go on trial.
  std::function<std::unique_ptr<engine::KernelObserver>(const engine::ObservedKernel&,
                                                        std::unique_ptr<engine::KernelObserver>)>
      wrap = {};
};

/// The records of a launch have been sent by the time it ends.
std::unique_ptr<engine::DeviceObserver> makeChecker(RecordSink sink, CheckerOptions options = {});

}  // namespace lockstep::check
