#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "lockstep/device.h"
#include "tools/profile/collect.h"
#include "virtual_gpu/engine/device_observer.h"
#include "virtual_gpu/settings/settings.h"

namespace lockstep::api {

/// What a device's tool has reported. Any thread may use it.
class ToolRecords {
 public:
  explicit ToolRecords(Tool tool) : tool_(tool) {}

  /// It must not outlive this. Without a tool of its own, it is that of the settings, if any.
  std::unique_ptr<engine::DeviceObserver> makeObserver(const device::Settings& settings);

  CheckReport check() const;
  Profile profile() const;

 private:
  Tool tool_;
  mutable std::mutex mutex_;
  std::vector<std::string> lines_;  ///< Of check.
  profile::Collector collector_;
};

}  // namespace lockstep::api
