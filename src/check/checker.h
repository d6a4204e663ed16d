// `check`: watches the virtual GPU, and sends report::FindingRecord lines to a sink.
#pragma once

#include "device/observer.h"
#include "support/records.h"

namespace lockstep::check {

/// The records of a launch have been sent by the time it ends.
std::unique_ptr<device::Observer> makeChecker(RecordSink sink);

}  // namespace lockstep::check
