#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>

#include "support/bits.h"

namespace lockstep {

/// Zeroed bytes that start on a cache line. Those of a large piece cost nothing until touched.
class ZeroedMemory {
 public:
  explicit ZeroedMemory(size_t bytes) : storage_(std::calloc(bytes + kLine, 1), std::free) {
    if (!storage_) throw std::bad_alloc();
  }

  std::byte* data() const {
    return reinterpret_cast<std::byte*>(
        alignUp(reinterpret_cast<uintptr_t>(storage_.get()), kLine));
  }

 private:
  static constexpr size_t kLine = 64;

  std::unique_ptr<void, void (*)(void*)> storage_;
};

}  // namespace lockstep
