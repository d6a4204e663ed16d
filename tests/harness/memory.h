#pragma once

#include <span>
#include <vector>

#include "virtual_gpu/engine/launch.h"

namespace lockstep::harness {

/// Global memory for tests, with unmapped gaps between the allocations.
class Memory : public engine::MemoryMap {
 public:
  /// Zeroed, and aligned to 256 bytes at least.
  std::span<std::byte> allocate(size_t bytes, bool writable = true, size_t alignment = 1);

  /// Opens memory that something else owns.
  void share(engine::Range range) { ranges_.push_back(range); }

  engine::Range find(uint64_t address) const override;

 private:
  std::vector<std::vector<std::byte>> storage_;
  std::vector<engine::Range> ranges_;
};

}  // namespace lockstep::harness
