// Makes the tools that watch a virtual GPU.
#pragma once

#include "support/records.h"
#include "virtual_gpu/engine/device_observer.h"
#include "virtual_gpu/settings/settings.h"

namespace lockstep::tools {

/// Null for an empty name. Fails for one that no tool has.
std::unique_ptr<engine::DeviceObserver> makeTool(std::string_view name, RecordSink sink);

/// The one that the settings name, if any. It reports to their folder. Only one in a process may
/// watch the host.
std::unique_ptr<engine::DeviceObserver> makeTool(const device::Settings& settings,
                                                 bool watchesHost = false);

}  // namespace lockstep::tools
