// How the command and the debugger inside its subject talk: lines of JSON over a socket in a
// private folder.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>

#include "support/file_descriptor.h"

namespace lockstep::debug {

using Json = nlohmann::json;

/// Bytes that are not UTF-8 are replaced.
std::string print(const Json& message);

class Channel {
 public:
  explicit Channel(FileDescriptor socket) : socket_(std::move(socket)) {}

  static FileDescriptor listenIn(const std::filesystem::path& folder);
  static Channel connectTo(const std::filesystem::path& folder);

  int descriptor() const { return socket_.get(); }
  /// False once the other side has gone.
  bool isOpen() const { return isOpen_; }

  void send(const Json& message);
  /// None if it is closed, or if nothing has come and it is not to wait.
  std::optional<Json> receive(bool waits);

 private:
  FileDescriptor socket_;
  std::string received_;
  bool isOpen_ = true;
};

}  // namespace lockstep::debug
