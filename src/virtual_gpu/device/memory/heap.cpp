#include "virtual_gpu/device/memory/heap.h"

#include <algorithm>
#include <utility>

#include "support/bits.h"

namespace lockstep::device {

Heap::Heap(uint64_t begin, uint64_t size)
    : begin_(begin), size_(size), smallSizes_(size / kGranule + 1) {
  addFree(begin, size);
}

uint64_t Heap::allocate(uint64_t bytes) {
  if (bytes > size_) return 0;
  const uint64_t granules = divideRoundingUp(std::max<uint64_t>(bytes, 1), kGranule);
  const bool isSmall = granules <= kMostSmallGranules;
  uint64_t address = 0;
  if (isSmall && !spares_[granules].empty()) {
    address = spares_[granules].back();
    spares_[granules].pop_back();
  } else {
    address = takeRun(granules * kGranule);
  }
  if (address == 0) return 0;
  if (isSmall) {
    granulesAt(address) = granules;
  } else {
    largeSizes_.emplace(address, granules * kGranule);
  }
  return address;
}

bool Heap::release(uint64_t address) {
  if (address - begin_ >= size_ || address % kGranule != 0) return false;
  if (const uint8_t granules = std::exchange(granulesAt(address), 0)) {
    spares_[granules].push_back(address);
    return true;
  }
  const auto used = largeSizes_.extract(address);
  if (used) returnRun(address, used.mapped());
  return !used.empty();
}

uint8_t& Heap::granulesAt(uint64_t address) const {
  return reinterpret_cast<uint8_t*>(smallSizes_.data())[(address - begin_) / kGranule];
}

uint64_t Heap::takeRun(uint64_t size) {
  if (freeBySize_.empty() || freeBySize_.rbegin()->first < size) returnSpares();
  const auto best = freeBySize_.lower_bound({size, 0});
  if (best == freeBySize_.end()) return 0;
  const auto [available, address] = *best;
  removeFree(freeSizes_.find(address));
  addFree(address + size, available - size);
  return address;
}

void Heap::returnSpares() {
  for (uint64_t granules = 1; granules <= kMostSmallGranules; ++granules) {
    for (const uint64_t address : spares_[granules]) returnRun(address, granules * kGranule);
    spares_[granules].clear();
  }
}

void Heap::returnRun(uint64_t begin, uint64_t size) {
  uint64_t end = begin + size;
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
