#pragma once

#include <deque>
#include <span>
#include <vector>

#include "tools/check/trial/claims.h"

namespace lockstep::check {

/// A time, above the thread that made an access then. See tags.cpp.
using Tag = uint32_t;

struct alignas(64) TagPage {
  static constexpr unsigned kGranules = 64;
  static constexpr unsigned kStep = 16;

  uint64_t number = 0;
  Claim claim{};
  alignas(64) std::array<std::array<Tag, kGranules>, kRoleCount> tags{};
  std::array<Tag, kStep> slack{};  ///< For the last step of a stretch to reach into.
};

/// The pages that one block has touched. The next block reuses them with the old tags, which are
/// all in its past, so they stay in the cache and are never cleared.
class TagPages {
 public:
  TagPage& at(uint64_t number) {
    TagPage* page = slots_[slotOf(number)];
    return page != nullptr ? *page : add(number);
  }
  const TagPage* find(uint64_t number) const { return slots_[slotOf(number)]; }
  std::span<TagPage* const> used() const { return std::span(pages_).first(usedCount_); }
  std::span<TagPage* const> all() const { return pages_; }
  void clear();

 private:
  size_t slotOf(uint64_t number) const {
    size_t slot = number * 0x9e3779b97f4a7c15 >> shift_;
    while (slots_[slot] != nullptr && slots_[slot]->number != number)
      slot = (slot + 1) & (slots_.size() - 1);
    return slot;
  }
  TagPage& add(uint64_t number);

  unsigned shift_ = 60;
  std::vector<TagPage*> slots_ =
      std::vector<TagPage*>(16);  ///< A hash table, a quarter full at most.
  std::deque<TagPage> storage_;
  std::vector<TagPage*> pages_;
  size_t usedCount_ = 0;
};

}  // namespace lockstep::check
