#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <vector>

#include "tools/profile/cache.h"

namespace lockstep::profile {

/// The bytes that one request touches, line by line in the order in which it reaches them.
class Footprint {
 public:
  struct Touched {
    uint64_t line = 0;
    uint64_t low = 0;  ///< One bit for each of the line's bytes.
    uint64_t high = 0;

    [[gnu::always_inline]] uint32_t bytes() const {
      return std::popcount(low) + std::popcount(high);
    }
    [[gnu::always_inline]] uint32_t sectors() const {
      return sectorsOf(low) | sectorsOf(high) << 2;
    }
    uint64_t firstAddress() const {
      return line * kLineBytes + (low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(high));
    }
  };

  [[gnu::always_inline]] void add(uint64_t address, uint32_t bytes) {
    uint64_t line = address / kLineBytes;
    uint32_t begin = address % kLineBytes;
    uint32_t end = begin + bytes;
    for (; end > kLineBytes; end -= kLineBytes, begin = 0) addWithin(line++, begin, kLineBytes);
    addWithin(line, begin, end);
  }

  std::span<const Touched> lines() const { return {touched_.data(), count_}; }
  bool empty() const { return count_ == 0; }
  void clear() { count_ = 0; }

 private:
  static constexpr size_t kSlots = 4096;

  static constexpr auto kBytesBelow = [] {
    std::array<std::array<uint64_t, 2>, kLineBytes + 1> masks{};
    for (unsigned end = 0; end <= kLineBytes; ++end) {
      masks[end] = {lowBits(end), lowBits(std::max(end, 64U) - 64)};
    }
    return masks;
  }();

  [[gnu::always_inline]] static uint32_t sectorsOf(uint64_t bytes) {
    return (static_cast<uint32_t>(bytes) != 0 ? 1 : 0) | (bytes >> 32 != 0 ? 2 : 0);
  }

  static size_t slotOf(uint64_t line) {
    return line * 0x9e3779b97f4a7c15 >> (64 - std::countr_zero(kSlots));
  }

  [[gnu::always_inline]] void addWithin(uint64_t line, uint32_t begin, uint32_t end) {
    Touched& touched = find(line);
    touched.low |= kBytesBelow[end][0] ^ kBytesBelow[begin][0];
    touched.high |= kBytesBelow[end][1] ^ kBytesBelow[begin][1];
  }

  /// Slots are never cleared: one is in use if it names a line that belongs in it.
  [[gnu::always_inline]] Touched& find(uint64_t line) {
    const size_t slot = slotOf(line);
    const uint16_t index = slots_[slot];
    if (index < count_) {
      if (touched_[index].line == line) return touched_[index];
      if (slotOf(touched_[index].line) == slot) return search(line);
    }
    slots_[slot] = count_;
    return append(line);
  }

  [[gnu::noinline]] Touched& search(uint64_t line) {
    const auto end = touched_.begin() + count_;
    const auto found = std::ranges::find(touched_.begin(), end, line, &Touched::line);
    return found != end ? *found : append(line);
  }

  [[gnu::always_inline]] Touched& append(uint64_t line) {
    if (count_ == touched_.size()) touched_.resize(2 * count_);
    return touched_[count_++] = {line};
  }

  std::vector<Touched> touched_{64};
  size_t count_ = 0;
  std::array<uint16_t, kSlots> slots_{};
};

}  // namespace lockstep::profile
