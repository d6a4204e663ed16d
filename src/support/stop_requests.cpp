#include "support/stop_requests.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/mman.h>

namespace lockstep {
namespace {

int64_t sizeOf(const FileDescriptor& file) { return ::lseek(file.get(), 0, SEEK_END); }

}  // namespace

// Without the file, kernels still end with their process; they only cannot say where they stood.
StopSender::StopSender() : file_(::memfd_create("lockstep stop requests", MFD_CLOEXEC)) {
  if (file_) path_ = fmt::format("/proc/{}/fd/{}", ::getpid(), file_.get());
}

void StopSender::send(StopRequest request) const {
  [[maybe_unused]] const ssize_t written = ::write(file_.get(), &request, 1);
}

bool StopSender::isAlone() const {
  if (::flock(file_.get(), LOCK_EX | LOCK_NB) != 0) return !file_;
  ::flock(file_.get(), LOCK_UN);
  return true;
}

std::optional<StopListener> StopListener::open(const std::string& path) {
  FileDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  // A daemon may outlive the sender, whose path then leads to an unrelated file. That has no seals.
  if (!file || ::fcntl(file.get(), F_GET_SEALS) < 0) return std::nullopt;
  ::flock(file.get(), LOCK_SH | LOCK_NB);
  return StopListener(std::move(file));
}

StopListener::StopListener(FileDescriptor file) : file_(std::move(file)), seen_(sizeOf(file_)) {}

std::optional<StopRequest> StopListener::poll() {
  const int64_t size = sizeOf(file_);
  StopRequest last = StopRequest::Interrupt;
  if (size <= 0 || ::pread(file_.get(), &last, 1, size - 1) != 1) return std::nullopt;
  const bool isNew = std::exchange(seen_, size) != size;
  return isNew || last == StopRequest::Timeout ? std::optional(last) : std::nullopt;
}

}  // namespace lockstep
