#pragma once

#include "support/records.h"
#include "virtual_gpu/engine/device_observer.h"

namespace lockstep::profile {

/// Watches a device, and gives `sink` the records that collect() reads. A launch's are out by the
/// time that it has ended. With `showsProgress`, a long run says so on standard error. If there are
/// `kernels`, the others run unwatched.
std::unique_ptr<engine::DeviceObserver> makeProfiler(RecordSink sink, bool showsProgress = false,
                                                     std::vector<std::string> kernels = {});

}  // namespace lockstep::profile
