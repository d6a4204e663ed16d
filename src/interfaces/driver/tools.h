#pragma once

#include <filesystem>
#include <memory>

#include "virtual_gpu/engine/device_observer.h"

namespace lockstep::driver {

/// The tool that the environment asks to watch this process, or null.
std::unique_ptr<engine::DeviceObserver> makeObserver();

/// `tool` may be null, and must otherwise live until the process ends or this is called again.
void tellToolAtExit(engine::DeviceObserver* tool);

/// For an empty name, removes the device's tool. The device must be idle.
void replaceTool(std::string_view name, const std::filesystem::path& records);

}  // namespace lockstep::driver
