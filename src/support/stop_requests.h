// How the command asks the virtual GPUs in the processes below it to stop their kernels. They have
// no signal handler, so they watch a file in memory, to which each request adds a byte.
#pragma once

#include <cstdint>
#include <optional>

#include <string>
#include "support/file_descriptor.h"

namespace lockstep {

enum class StopRequest : char { Interrupt = 'i', Timeout = 't' };

class StopSender {
 public:
  StopSender();

  /// For StopListener::open(), in this process or another.
  const std::string& path() const { return path_; }

  void send(StopRequest request) const;

  /// Whether every StopListener is gone.
  bool isAlone() const;

 private:
  FileDescriptor file_;
  std::string path_;
};

class StopListener {
 public:
  /// None if no StopSender has that path.
  static std::optional<StopListener> open(const std::string& path);

  /// The request made since the last call, if any. A timeout stays in force.
  std::optional<StopRequest> poll();

 private:
  explicit StopListener(FileDescriptor file);

  FileDescriptor file_;
  int64_t seen_;
};

}  // namespace lockstep
