// Says why a process is about to crash, without a signal handler.
#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>

#include "support/file_descriptor.h"

namespace lockstep {

/// Has the kernel report each access to a forbidden range, through userfaultfd, before the access
/// gets its SIGSEGV. Where a sandbox rules that out, the access only gets the signal.
class FaultWatcher {
 public:
  FaultWatcher();

  bool works() const { return faults_.get() >= 0; }

  /// For a private anonymous mapping that allows no access.
  void guard(uint64_t begin, uint64_t size) const;

  /// Calls `explain` with each address, and whether it was to be written, until asked to stop.
  void watch(const std::stop_token& ending,
             const std::function<void(uint64_t, bool)>& explain) const;

 private:
  FileDescriptor faults_;
};

}  // namespace lockstep
