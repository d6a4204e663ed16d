#pragma once

#include <cstdint>

#include <deque>
#include <map>
#include <optional>
#include <vector>
#include "support/file_descriptor.h"

namespace lockstep::device {

/// A reserved range of host addresses, handed out in slots. A slot is at least twice the size of
/// what it holds, so an overrun lands in a gap; and a freed slot rests before it is used again, so
/// a stale pointer does too. The range is followed by a closed one of the same size, whose
/// addresses stand for its bytes where only kernels are to reach them. Not thread-safe.
class AddressSpace {
 public:
  struct Slot {
    uint64_t begin = 0;
    uint64_t size = 0;
  };

  static constexpr uint64_t kSmallestSlot = uint64_t{256} << 10;
  static constexpr uint64_t kHugePageBytes = uint64_t{2} << 20;

  static constexpr uint64_t kLargestRange = uint64_t{1} << 42;

  /// Settles for less if so many addresses cannot be had.
  explicit AddressSpace(uint64_t bytes);
  ~AddressSpace();
  AddressSpace(const AddressSpace&) = delete;
  AddressSpace& operator=(const AddressSpace&) = delete;

  /// A slot of zeros that can hold `bytes`, or nothing if the range is used up.
  std::optional<Slot> take(uint64_t bytes);
  void giveBack(Slot slot);

  /// Puts the contents into a file in memory, and maps that in their place.
  static FileDescriptor makeShared(Slot part);
  /// Undoes that, and loses the contents.
  static void makePrivate(Slot slot);

  bool contains(uint64_t address) const { return address - begin_ < 2 * size_; }

  uint64_t closedBegin() const { return begin_ + size_; }
  /// Also from a slot to the closed addresses that stand for it.
  uint64_t closedSize() const { return size_; }

 private:
  uint64_t begin_ = 0;
  uint64_t size_ = 0;
  uint64_t untouched_ = 0;  ///< No slot has been cut at or above this address.
  std::deque<Slot> resting_;
  uint64_t restingBytes_ = 0;
  std::map<uint64_t, std::vector<uint64_t>> freeBySize_;
};

}  // namespace lockstep::device
