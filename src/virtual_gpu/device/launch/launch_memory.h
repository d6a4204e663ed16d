#pragma once

#include <span>
#include <vector>

#include "virtual_gpu/device/launch/launch.h"

namespace lockstep::device {

/// The device memory that exists for one launch: its arguments and the buffers that they point to.
class LaunchMemory {
 public:
  LaunchMemory(Context& context, const LaunchRequest& request, uint64_t launchId,
               uint32_t localBytes, std::span<const uint64_t> segmentAddresses);

  std::span<const std::byte> arguments() const { return arguments_; }

  /// Empty unless the kernel prints to a buffer.
  std::span<const std::byte> printBuffer() const {
    return {printBuffer_.storage(), printBufferBytes_};
  }

  /// Null unless the kernel can call the host.
  ir::HostCalls* hostCalls() const { return hostCalls_.get(); }

 private:
  void placeArguments(Memory& memory, uint64_t size);

  std::vector<std::byte> storage_;
  std::span<std::byte> arguments_;
  OwnedMemory argumentRange_;
  OwnedMemory printBuffer_;
  uint64_t printBufferBytes_ = 0;
  OwnedMemory gridWorkspace_;
  OwnedMemory hostCallBuffer_;
  std::unique_ptr<ir::HostCalls> hostCalls_;
};

}  // namespace lockstep::device
