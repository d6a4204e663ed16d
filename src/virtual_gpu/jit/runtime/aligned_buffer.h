#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace lockstep::jit {

/// Uninitialised memory that starts a cache line.
class AlignedBuffer {
 public:
  explicit AlignedBuffer(size_t bytes)
      : bytes_(static_cast<std::byte*>(::operator new(bytes, kAlignment))) {}

  std::byte* data() const { return bytes_.get(); }

 private:
  static constexpr std::align_val_t kAlignment{64};

  struct Release {
    void operator()(std::byte* bytes) const { ::operator delete(bytes, kAlignment); }
  };

  std::unique_ptr<std::byte, Release> bytes_;
};

}  // namespace lockstep::jit
