#include "tools/debug/history.h"

#include "support/bits.h"

namespace lockstep::debug {

void History::save(uint64_t address, uint64_t bytes) {
  if (!range_.contains(address, 1)) range_ = memory_.find(address);
  if (!range_.contains(address, 1) || !range_.writable) return;
  bytes = std::min(bytes, range_.size - (address - range_.begin));
  for (std::byte* at = range_.storageOf(address); bytes != 0;) {
    const uint64_t offset = reinterpret_cast<uint64_t>(at) % kLineBytes;
    const uint64_t count = std::min(bytes, kLineBytes - offset);
    std::byte* start = at - offset;
    if (lastLine_ == nullptr || lastLine_->first != start)
      lastLine_ = &*lines_.try_emplace(start).first;
    Line& line = lastLine_->second;
    const uint64_t fresh = lowBits(count) << offset & ~line.saved;
    forEachBit(fresh, [&](unsigned index) { line.bytes[index] = start[index]; });
    line.saved |= fresh;
    at += count;
    bytes -= count;
  }
}

uint64_t History::readClock(uint64_t now) {
  if (nextClock_ == clocks_.size()) clocks_.push_back(now);
  return clocks_[nextClock_++];
}

void History::rewind() {
  for (const auto& entry : lines_)
    forEachBit(entry.second.saved,
               [&](unsigned index) { entry.first[index] = entry.second.bytes[index]; });
  nextClock_ = 0;
}

}  // namespace lockstep::debug
