#pragma once

#include "tools/check/block_checker.h"
#include "tools/check/checker.h"
#include "virtual_gpu/engine/device_observer.h"

namespace lockstep::check {

std::unique_ptr<engine::KernelObserver> makeKernelChecker(DeviceState& device,
                                                          const engine::ObservedKernel& kernel,
                                                          uint64_t id, const RecordSink& sink,
                                                          const CheckerOptions& options);

}  // namespace lockstep::check
