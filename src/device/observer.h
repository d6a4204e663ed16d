// Where tools such as `check` and `profile` attach to the virtual GPU.
#pragma once

#include <memory>

#include "device/memory.h"
#include "engine/kernel.h"
#include "ir/module.h"

namespace lockstep::device {

struct ObservedLaunch {
  uint64_t id = 0;  ///< Counts launches in the order in which they were submitted.
  const ir::KernelInfo& info;
  const ir::Program& program;
  const engine::Launch& launch;
};

/// Called from any thread, and for launches in different streams at the same time.
class Observer {
 public:
  virtual ~Observer() = default;

  /// These two are called with the Memory locked, and so must not use it.
  virtual void allocated(const Allocation& /*allocation*/) {}
  virtual void released(const Allocation& /*allocation*/) {}

  /// A copy, a fill or a module's initialiser has set these bytes. `source` is 0 unless it copied.
  virtual void written(uint64_t /*address*/, uint64_t /*bytes*/, uint64_t /*source*/) {}

  /// A kernel that is returned runs this launch in place of the engines, and lives until
  /// launchEnded() has returned.
  virtual std::unique_ptr<engine::Kernel> launchStarting(const ObservedLaunch& /*launch*/) {
    return nullptr;
  }

  /// The launch's control holds its fault, if any.
  virtual void launchEnded(const ObservedLaunch& /*launch*/) {}
};

}  // namespace lockstep::device
