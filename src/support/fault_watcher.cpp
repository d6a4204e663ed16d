#include "support/fault_watcher.h"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <array>

namespace lockstep {
namespace {

FileDescriptor openFaults() {
  FileDescriptor faults(::syscall(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK | UFFD_USER_MODE_ONLY));
  uffdio_api version{.api = UFFD_API, .features = UFFD_FEATURE_EXACT_ADDRESS};
  return ::ioctl(faults.get(), UFFDIO_API, &version) == 0 ? std::move(faults) : FileDescriptor(-1);
}

}  // namespace

FaultWatcher::FaultWatcher() : faults_(openFaults()) {}

void FaultWatcher::guard(uint64_t begin, uint64_t size) const {
  auto* start = reinterpret_cast<void*>(begin);
  uffdio_register wanted{.range = {begin, size}, .mode = UFFDIO_REGISTER_MODE_MISSING};
  // Only an access that is allowed is reported. A child would not be watched, so it gets no copy.
  if (::madvise(start, size, MADV_DONTFORK) == 0 &&
      ::ioctl(faults_.get(), UFFDIO_REGISTER, &wanted) == 0)
    ::mprotect(start, size, PROT_READ | PROT_WRITE);
}

void FaultWatcher::watch(const std::stop_token& ending,
                         const std::function<void(uint64_t, bool)>& explain) const {
  const FileDescriptor alarm(::eventfd(0, EFD_CLOEXEC));
  const std::stop_callback wake(ending, [&] { ::eventfd_write(alarm.get(), 1); });
  const uint64_t pageBytes = ::sysconf(_SC_PAGESIZE);
  std::array<pollfd, 2> sources{{{faults_.get(), POLLIN, 0}, {alarm.get(), POLLIN, 0}}};
  while (!ending.stop_requested()) {
    ::poll(sources.data(), sources.size(), -1);
    if ((sources[0].revents & ~POLLIN) != 0) return;
    uffd_msg message{};
    if (::read(faults_.get(), &message, sizeof message) != sizeof message) continue;
    const uint64_t address = message.arg.pagefault.address;
    explain(address, (message.arg.pagefault.flags & UFFD_PAGEFAULT_FLAG_WRITE) != 0);
    uffdio_range page{address / pageBytes * pageBytes, pageBytes};
    ::mprotect(reinterpret_cast<void*>(page.start), page.len, PROT_NONE);
    ::ioctl(faults_.get(), UFFDIO_WAKE, &page);
  }
}

}  // namespace lockstep
