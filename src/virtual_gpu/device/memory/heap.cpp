#include "virtual_gpu/device/memory/heap.h"

#include <algorithm>

#include "support/bits.h"

namespace lockstep::device {

uint64_t Heap::allocate(uint64_t bytes) {
  const uint64_t size = alignUp(std::max<uint64_t>(bytes, 1), 16);
  const std::scoped_lock lock(mutex_);
  const auto best = freeBySize_.lower_bound({size, 0});
  if (size < bytes || best == freeBySize_.end()) return 0;
  const auto [available, address] = *best;
  removeFree(freeSizes_.find(address));
  addFree(address + size, available - size);
  usedSizes_.emplace(address, size);
  return address;
}

bool Heap::release(uint64_t address) {
  const std::scoped_lock lock(mutex_);
  const auto used = usedSizes_.extract(address);
  if (!used) return false;
  uint64_t begin = address;
  uint64_t end = address + used.mapped();
  if (const auto after = freeSizes_.find(end); after != freeSizes_.end()) {
    end += after->second;
    removeFree(after);
  }
  if (auto before = freeSizes_.lower_bound(begin); before != freeSizes_.begin()) {
    --before;
    if (before->first + before->second == begin) {
      begin = before->first;
      removeFree(before);
    }
  }
  addFree(begin, end - begin);
  return true;
}

void Heap::addFree(uint64_t begin, uint64_t size) {
  if (size == 0) return;
  freeSizes_.emplace(begin, size);
  freeBySize_.emplace(size, begin);
}

void Heap::removeFree(FreeRun run) {
  freeBySize_.erase({run->second, run->first});
  freeSizes_.erase(run);
}

}  // namespace lockstep::device
