#pragma once

#include <filesystem>

#include "virtual_gpu/engine/device_observer.h"

namespace lockstep::driver {

/// `tool` may be null, and must otherwise live until the process ends or this is called again.
void tellToolAtExit(engine::DeviceObserver* tool);

/// Null if there is none, or the driver has not started.
engine::DeviceObserver* currentTool();

/// For an empty name, removes the device's tool. The device must be idle.
void replaceTool(std::string_view name, const std::filesystem::path& records);

}  // namespace lockstep::driver
