#include "tools/debug/channel.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cstring>

#include "support/error.h"

namespace lockstep::debug {
namespace {

/// A socket's path must be short, and so it is given by way of a descriptor.
FileDescriptor open(const std::filesystem::path& folder,
                    int (*attach)(int, const sockaddr*, socklen_t)) {
  const FileDescriptor place(::open(folder.c_str(), O_PATH | O_CLOEXEC));
  FileDescriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{AF_UNIX, {}};
  fmt::format_to(address.sun_path, "/proc/self/fd/{}/debugger", place.get());
  if (attach(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    fail("cannot open the debugger's socket in '{}': {}", folder.string(), std::strerror(errno));
  return socket;
}

}  // namespace

std::string print(const Json& message) {
  return message.dump(-1, ' ', false, Json::error_handler_t::replace);
}

FileDescriptor Channel::listenIn(const std::filesystem::path& folder) {
  FileDescriptor socket = open(folder, ::bind);
  ::listen(socket.get(), SOMAXCONN);
  return socket;
}

Channel Channel::connectTo(const std::filesystem::path& folder) {
  return Channel(open(folder, ::connect));
}

void Channel::send(const Json& message) {
  const std::string line = print(message) + '\n';
  for (size_t done = 0; done < line.size();) {
    const ssize_t count = ::send(socket_.get(), &line[done], line.size() - done, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return;
    done += std::max<ssize_t>(count, 0);
  }
}

std::optional<Json> Channel::receive(bool waits) {
  size_t end = received_.find('\n');
  while (end == std::string::npos && isOpen_) {
    std::array<char, 16384> bytes;
    const ssize_t count =
        ::recv(socket_.get(), bytes.data(), bytes.size(), waits ? 0 : MSG_DONTWAIT);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0 && errno == EAGAIN) return std::nullopt;
    isOpen_ = count > 0;
    const size_t seen = received_.size();
    if (isOpen_) received_.append(bytes.data(), count);
    end = received_.find('\n', seen);
  }
  if (end == std::string::npos) return std::nullopt;
  Json message = Json::parse(std::string_view(received_).substr(0, end));
  received_.erase(0, end + 1);
  return message;
}

}  // namespace lockstep::debug
