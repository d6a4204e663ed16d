#include "tools/check/trial/tag_pages.h"

#include <ranges>

namespace lockstep::check {

TagPage& TagPages::add(uint64_t number) {
  if (4 * usedCount_ >= slots_.size()) {
    slots_.assign(2 * slots_.size(), nullptr);
    --shift_;
    for (TagPage* page : used()) slots_[slotOf(page->number)] = page;
  }
  if (usedCount_ == pages_.size()) pages_.push_back(&storage_.emplace_back());
  TagPage* page = pages_[usedCount_++];
  page->number = number;
  page->claim = {};
  return *(slots_[slotOf(number)] = page);
}

void TagPages::clear() {
  // The latest first, since a search for it may pass the earlier ones.
  for (const TagPage* page : std::views::reverse(used())) slots_[slotOf(page->number)] = nullptr;
  usedCount_ = 0;
}

}  // namespace lockstep::check
