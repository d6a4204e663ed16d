#include "tools/check/trial/hulls.h"

namespace lockstep::check {

void Hulls::startUsing(Role role, uint32_t index) { used_[role].push_back(index); }

void Hulls::add(const Hulls& other) {
  for (const Role role : {kReader, kUpdater, kWriter}) {
    for (const uint32_t index : other.used_[role])
      add(index / kRoleCount, role, other.hulls_[index].begin, other.hulls_[index].end);
  }
}

void Hulls::clear() {
  for (std::vector<uint32_t>& indices : used_) {
    for (const uint32_t index : indices) hulls_[index] = {};
    indices.clear();
  }
}

void Hulls::findOverlaps(const std::vector<bool>& isTagged, std::set<uint16_t>& found) const {
  for (const Role role : {kReader, kUpdater}) {
    for (const uint32_t index : used_[role]) {
      if (isTagged[index / kRoleCount]) continue;
      const auto overlaps = [&](uint32_t other) { return hulls_[index].overlaps(hulls_[other]); };
      if (std::ranges::any_of(used_[kWriter], overlaps) ||
          std::ranges::any_of(used_[role == kReader ? kUpdater : kReader], overlaps))
        found.insert(index / kRoleCount);
    }
  }
}

}  // namespace lockstep::check
