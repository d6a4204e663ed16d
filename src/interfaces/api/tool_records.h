#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "lockstep/device.h"
#include "virtual_gpu/engine/device_observer.h"

namespace lockstep::api {

/// What a device's tool has reported. Any thread may use it.
class ToolRecords {
 public:
  explicit ToolRecords(Tool tool) : tool_(tool) {}

  /// It must not outlive this. Without a tool, it is that of the `lockstep check` or `profile` that
  /// started this process, and reports there; or else null.
  std::unique_ptr<engine::DeviceObserver> makeObserver();

  CheckReport check() const;
  Profile profile() const;

 private:
  Tool tool_;
  mutable std::mutex mutex_;
  std::vector<std::string> lines_;
};

}  // namespace lockstep::api
