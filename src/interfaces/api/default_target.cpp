#include "interfaces/api/default_target.h"

#include <cctype>

#include "interfaces/runtime/driver_library.h"

namespace lockstep::api {

const Target& detectTarget(device::DeviceChoice choice) {
  const Target* best = &defaultTarget();
  if (choice == device::DeviceChoice::Virtual) return *best;
  const std::optional<runtime::GpuDescription> gpu = runtime::findRealGpu();
  if (!gpu) return *best;
  if (!gpu->amdTarget.empty()) {
    const Target* chip = findTarget(gpu->amdTarget);
    return chip != nullptr ? *chip : *best;
  }
  for (const Target& target : allTargets()) {
    // Code for a target with a suffix, such as sm_90a, would not run on later GPUs.
    const bool portable =
        target.vendor() == Vendor::Nvidia && std::isdigit(target.name.back()) != 0;
    if (portable &&
        std::pair<int, int>(target.major, target.minor) <= std::pair(gpu->major, gpu->minor)) {
      best = &target;
    }
  }
  return *best;
}

}  // namespace lockstep::api
