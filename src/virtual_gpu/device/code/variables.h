// A module's variables in device memory. Each context has its own, but for the managed ones.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "ir/module.h"
#include "virtual_gpu/device/device.h"

namespace lockstep::device {

struct Variables {
  std::vector<uint64_t> addresses;  ///< Of each segment.
  std::vector<OwnedMemory> own;
};

/// Any thread may use it.
class VariableSets {
 public:
  /// Fails if the segments cannot be placed.
  VariableSets(Device& device, std::span<const ir::Segment> segments);

  /// They get their initial values when they are first asked for.
  std::shared_ptr<const Variables> in(const Context& context);

  /// The context has ended. If it was the last, the managed variables start afresh too.
  void forget(const Context& context, bool wasTheLast);

 private:
  OwnedMemory place(const ir::Segment& segment) const;
  void fill(const ir::Segment& segment, uint64_t address) const;
  void relocate(size_t index, const Variables& variables, bool toManaged) const;
  void startManagedAfresh();

  Device& device_;
  std::span<const ir::Segment> segments_;
  std::mutex mutex_;
  Variables managed_;  ///< Other segments have the address 0.
  std::map<const Context*, std::shared_ptr<const Variables>> byContext_;
};

}  // namespace lockstep::device
