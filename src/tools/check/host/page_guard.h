// Makes the host fault where it touches managed or pinned memory that work in flight uses.
#pragma once

#include <deque>
#include <vector>

#include "tools/check/memory/byte_set.h"
#include "virtual_gpu/engine/allocation.h"

namespace lockstep::check {

/// Not thread-safe.
class PageGuard {
 public:
  static constexpr uint64_t kPageBytes = 4096;

  /// Replaces what it has done to this allocation's pages. False if all stay open.
  bool close(const engine::Allocation& allocation, const ByteSet& written, const ByteSet& accessed);
  /// For the allocation that starts there.
  void open(uint64_t address);
  /// The latest few stay closed, until their addresses are used again.
  void closeFreed(const engine::Allocation& allocation);
  /// False if none overlaps the range.
  bool openFreed(engine::Range range);
  bool spans(uint64_t address) const;
  static bool openPage(uint64_t address);

  /// The addresses of the allocations that have closed pages.
  std::vector<uint64_t> regions() const;

 private:
  std::map<uint64_t, engine::Range> closed_;  ///< From the first such page to the last.
  std::deque<engine::Range> freed_;
};

}  // namespace lockstep::check
