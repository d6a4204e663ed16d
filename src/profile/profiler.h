#pragma once

#include "device/observer.h"
#include "support/records.h"

namespace lockstep::profile {

/// Watches a device, and gives `sink` the records that collect() reads. A launch's are out by the
/// time that it has ended. With `showsProgress`, a long run says so on standard error.
std::unique_ptr<device::Observer> makeProfiler(RecordSink sink, bool showsProgress = false);

}  // namespace lockstep::profile
