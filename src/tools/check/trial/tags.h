// Shows that the accesses of one block to one space are in order, or else gives up.
//
// A *granule* is as large as the kernel's smallest write. For each role it has one tag, which
// stands for all accesses that no later one of that role comes after.
#pragma once

#include "tools/check/access.h"
#include "tools/check/races/ordering.h"
#include "tools/check/trial/tag_pages.h"

namespace lockstep::check {

class Tags {
 public:
  Tags(const Scene& scene, Ordering& ordering, ir::Space space);

  void beginBlock();
  /// False if the access may race.
  bool mark(const Access& access, Role role);
  /// A thread's asynchronous copy has lasted until now.
  bool prolong(unsigned thread, uint64_t address, unsigned bytes);
  /// Whether the block has written all these bytes.
  bool hasWritten(uint64_t address, uint64_t bytes) const;
  std::span<TagPage* const> pages() const { return pages_.used(); }

 private:
  class Marker;

  /// False if too much has happened since the last barrier.
  bool keepTimeInRange();

  const Scene& scene_;
  Ordering& ordering_;
  unsigned granuleBits_;
  TagPages pages_;
  int64_t epoch_ = 0;  ///< The time of a tag, less that of the block.
  uint32_t latest_ = 0;
};

}  // namespace lockstep::check
