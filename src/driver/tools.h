#pragma once

#include <memory>

#include "device/observer.h"

namespace lockstep::driver {

/// The tool that the environment asks to watch this process, or null.
std::unique_ptr<device::Observer> makeObserver();

/// `tool` may be null, and must otherwise live until the process ends.
void tellToolAtExit(device::Observer* tool);

}  // namespace lockstep::driver
