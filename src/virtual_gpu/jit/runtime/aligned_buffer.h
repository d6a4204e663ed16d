#pragma once

#include <cstddef>
#include <memory>

#include "support/bits.h"

namespace lockstep::jit {

/// Uninitialised memory that starts a cache line. It is aligned by hand, as the allocator is
/// several times as slow when it does that.
class AlignedBuffer {
 public:
  explicit AlignedBuffer(size_t bytes)
      : bytes_(bytes != 0 ? std::make_unique_for_overwrite<std::byte[]>(bytes + kLine) : nullptr),
        size_(bytes) {}

  std::byte* data() const {
    return reinterpret_cast<std::byte*>(alignUp(reinterpret_cast<uintptr_t>(bytes_.get()), kLine));
  }
  size_t size() const { return size_; }

 private:
  static constexpr size_t kLine = 64;

  std::unique_ptr<std::byte[]> bytes_;
  size_t size_;
};

}  // namespace lockstep::jit
