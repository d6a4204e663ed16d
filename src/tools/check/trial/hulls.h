// Most reads and atomics lie far from whatever could conflict with them, and so need no tags. For
// each place only the least range around its accesses is kept, which shows later if that was wrong.
#pragma once

#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include "tools/check/trial/role.h"

namespace lockstep::check {

class Hulls {
 public:
  explicit Hulls(size_t places) : hulls_(places * kRoleCount) {}

  void add(uint16_t place, Role role, uint64_t begin, uint64_t end) {
    const uint32_t index = place * kRoleCount + role;
    if (hulls_[index].end == 0) [[unlikely]]
      startUsing(role, index);
    hulls_[index].add({begin, end});
  }
  void add(const Hulls& other);
  void clear();
  /// Adds to `found` the places that have no tags, and may conflict with another.
  void findOverlaps(const std::vector<bool>& isTagged, std::set<uint16_t>& found) const;

 private:
  struct Hull {
    uint64_t begin = ~uint64_t{0};
    uint64_t end = 0;

    void add(Hull other) { *this = {std::min(begin, other.begin), std::max(end, other.end)}; }
    bool overlaps(Hull other) const { return begin < other.end && other.begin < end; }
  };

  void startUsing(Role role, uint32_t index);

  std::vector<Hull> hulls_;
  std::array<std::vector<uint32_t>, kRoleCount> used_;
};

}  // namespace lockstep::check
