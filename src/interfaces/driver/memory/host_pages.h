#pragma once

#include <sys/mman.h>

#include "interfaces/driver/driver.h"

namespace lockstep::driver {

/// For addresses that are only reserved.
constexpr int kPlaceholder = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

class HostPages {
 public:
  HostPages(uint64_t bytes, int protection, int flags, int file = -1)
      : begin_(::mmap(nullptr, bytes, protection, flags, file, 0)), bytes_(bytes) {
    require(begin_ != MAP_FAILED, CUDA_ERROR_OUT_OF_MEMORY);
  }
  ~HostPages() { ::munmap(begin_, bytes_); }
  HostPages(const HostPages&) = delete;
  HostPages& operator=(const HostPages&) = delete;

  uint64_t address() const { return device::addressOf(begin_); }
  uint64_t bytes() const { return bytes_; }

 private:
  void* begin_;
  uint64_t bytes_;
};

}  // namespace lockstep::driver
