// `check`: watches the virtual GPU, and sends FindingRecord lines to a sink.
#pragma once

#include "support/records.h"
#include "virtual_gpu/engine/device_observer.h"

namespace lockstep::check {

/// The records of a launch have been sent by the time it ends.
std::unique_ptr<engine::DeviceObserver> makeChecker(RecordSink sink);

}  // namespace lockstep::check
