#pragma once

#include <functional>

#include "tools/check/memory/host_stack.h"

namespace lockstep::check {

/// Handles SIGSEGV for as long as it lives. Only one may exist.
class FaultHandler {
 public:
  struct Fault {
    uint64_t address = 0;
    bool writes = false;
    const void* instruction = nullptr;
    bool isInChild = false;  ///< Of a fork, which has none of the other threads or their locks.
  };

  /// `handle` gives true to have the access tried again, and false to leave the fault to the
  /// program.
  explicit FaultHandler(std::function<bool(const Fault&)> handle);
  ~FaultHandler();
  FaultHandler(const FaultHandler&) = delete;
  FaultHandler& operator=(const FaultHandler&) = delete;

  /// Steps in front of a handler that the program has installed since. False if none exists.
  static bool keepInPlace();
};

}  // namespace lockstep::check
