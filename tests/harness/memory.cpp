#include "harness/memory.h"

#include <algorithm>

#include "support/bits.h"

namespace lockstep::harness {

std::span<std::byte> Memory::allocate(size_t bytes, bool writable, size_t alignment) {
  constexpr size_t kGap = 4096;
  alignment = std::max<size_t>(alignment, 256);
  const std::byte* storage = storage_.emplace_back(bytes + alignment + kGap).data();
  const uint64_t begin = alignUp(reinterpret_cast<uint64_t>(storage), alignment);
  ranges_.push_back({begin, bytes, writable});
  return {reinterpret_cast<std::byte*>(begin), bytes};
}

engine::Range Memory::find(uint64_t address) const {
  const auto found = std::ranges::find_if(
      ranges_, [&](const engine::Range& range) { return range.contains(address, 1); });
  return found == ranges_.end() ? engine::Range{} : *found;
}

}  // namespace lockstep::harness
