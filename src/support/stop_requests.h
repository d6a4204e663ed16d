// How the command asks the virtual GPUs in the processes below it to stop their kernels. They have
// no signal handler, so they watch a file in memory, to which each request adds a byte.
#pragma once

#include <cstdint>
#include <optional>

#include "support/file_descriptor.h"

namespace lockstep {

enum class StopRequest : char { Interrupt = 'i', Timeout = 't' };

class StopSender {
 public:
  /// Names the file in the environment, for the processes that are started afterwards.
  StopSender();

  void send(StopRequest request) const;

  /// Whether every StopListener is gone.
  bool isAlone() const;

 private:
  FileDescriptor file_;
};

class StopListener {
 public:
  /// None if no StopSender is above this process.
  static std::optional<StopListener> open();

  /// The request made since the last call, if any. A timeout stays in force.
  std::optional<StopRequest> poll();

 private:
  explicit StopListener(FileDescriptor file);

  FileDescriptor file_;
  int64_t seen_;
};

}  // namespace lockstep
