#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "support/bits.h"

namespace lockstep::check {

/// A sparse set of addresses, with a bit for each. A *line* is 64 of them, as one mask.
class ByteSet {
 public:
  static constexpr uint64_t kLineBytes = 64;

  /// The part of [begin, end) that lies in the line at `start`.
  static uint64_t maskIn(uint64_t start, uint64_t begin, uint64_t end) {
    return lowBits(std::min(end - start, kLineBytes)) & ~lowBits(begin > start ? begin - start : 0);
  }

  ByteSet() = default;
  ByteSet(ByteSet&& other) noexcept : directories_(std::move(other.directories_)) {
    other.recent_ = {};
  }
  ByteSet& operator=(ByteSet&&) = delete;

  bool empty() const { return directories_.empty(); }

  [[gnu::always_inline]] void add(uint64_t begin, uint64_t bytes) {
    const uint64_t offset = begin % kLineBytes;
    if (bytes - 1 >= kLineBytes - offset) return addLines(begin, bytes);
    addInLine(begin, ~uint64_t{0} >> (kLineBytes - bytes) << offset);
  }

  [[gnu::always_inline]] void addInLine(uint64_t address, uint64_t mask) {
    if (Page* page = pageAt(address)) (*page)[address % kPageBytes / kLineBytes] |= mask;
  }

  /// The mask of the line that holds `address`.
  uint64_t line(uint64_t address) const;
  bool contains(uint64_t address) const { return (line(address) >> address % kLineBytes & 1) != 0; }

  /// Only the bytes of `other` that lie in [begin, end), or on a page that does.
  void add(const ByteSet& other, uint64_t begin = 0, uint64_t end = ~uint64_t{0});
  void remove(uint64_t begin, uint64_t bytes);

  /// The lowest byte in [begin, end).
  std::optional<uint64_t> firstIn(uint64_t begin, uint64_t end) const;
  std::optional<uint64_t> firstInCommon(const ByteSet& other) const {
    return findInCommon(other, [](uint64_t /*start*/, uint64_t mask) { return mask; });
  }

  /// The lowest common byte that remains in the mask that `keep` makes of a line's start and mask.
  template <class Keep>
  std::optional<uint64_t> findInCommon(const ByteSet& other, Keep keep) const {
    for (const auto& [number, directory] : directories_) {
      const auto twin = other.directories_.find(number);
      if (twin == other.directories_.end()) continue;
      const PageSet shared = directory.used & twin->second.used;
      for (size_t index = shared._Find_first(); index < kPages; index = shared._Find_next(index)) {
        const Page& ours = directory.page(index);
        const Page& theirs = twin->second.page(index);
        for (size_t at = 0; at < ours.size(); ++at) {
          const uint64_t start = (number * kPages + index) * kPageBytes + at * kLineBytes;
          const uint64_t common = ours[at] & theirs[at];
          if (const uint64_t kept = common != 0 ? keep(start, common) : 0)
            return start + std::countr_zero(kept);
        }
      }
    }
    return std::nullopt;
  }

  /// Calls `visit` with the start and the size of each longest run of bytes, lowest first.
  void forEachRun(const std::function<void(uint64_t, uint64_t)>& visit) const;

 private:
  static constexpr uint64_t kPageBytes = 4096;
  static constexpr size_t kPages = 256;
  static constexpr uint64_t kDirectoryBytes = kPages * kPageBytes;

  using Page = std::array<uint64_t, kPageBytes / kLineBytes>;
  using PageSet = std::bitset<kPages>;

  /// A page that is used, and has no masks, is full. A large copy therefore takes little memory.
  struct Directory {
    const Page& page(size_t index) const;

    std::array<std::unique_ptr<Page>, kPages> pages;
    PageSet used;
  };

  struct Recent {
    uint64_t number = 0;
    Directory* directory = nullptr;
  };

  Directory& directoryAt(uint64_t address) {
    const uint64_t number = address / kDirectoryBytes;
    Recent& recent = recent_[(number ^ number >> 5) % recent_.size()];
    if (recent.number != number || recent.directory == nullptr) [[unlikely]]
      recent = {number, &findDirectory(number)};
    return *recent.directory;
  }

  // These two give null for a page that is full.
  [[gnu::always_inline]] Page* pageAt(uint64_t address) {
    Directory& directory = directoryAt(address);
    const size_t index = address / kPageBytes % kPages;
    Page* page = directory.pages[index].get();
    return page != nullptr ? page : newPage(directory, index);
  }
  static Page* newPage(Directory& directory, size_t index);
  void addLines(uint64_t begin, uint64_t bytes);
  Directory& findDirectory(uint64_t number);
  void addLarge(uint64_t begin, uint64_t bytes);
  /// With the start and the masks of each used page that [begin, end) touches, until it gives true.
  template <class Visit>
  void forEachPage(uint64_t begin, uint64_t end, Visit visit) const;

  std::map<uint64_t, Directory> directories_;
  std::array<Recent, 32> recent_{};
};

}  // namespace lockstep::check
