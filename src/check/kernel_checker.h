#pragma once

#include "check/block_checker.h"
#include "device/observer.h"

namespace lockstep::check {

std::unique_ptr<engine::KernelObserver> makeKernelChecker(DeviceState& device,
                                                          const device::ObservedKernel& kernel,
                                                          uint64_t id, const RecordSink& sink);

}  // namespace lockstep::check
