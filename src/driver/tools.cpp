#include "driver/tools.h"

namespace lockstep::driver {

std::unique_ptr<device::Observer> makeObserver() { return nullptr; }

}  // namespace lockstep::driver
