#pragma once

#include <memory>

#include "device/observer.h"

namespace lockstep::driver {

/// The tool that the environment asks to watch this process, or null.
std::unique_ptr<device::Observer> makeObserver();

}  // namespace lockstep::driver
