#pragma once

#include <array>
#include <unordered_map>

#include "tools/check/trial/role.h"

namespace lockstep::check {

/// By role: the granules of a page that have been accessed.
using Claim = std::array<uint64_t, kRoleCount>;

/// What some blocks have accessed in global memory.
class Claims {
 public:
  // These give false if the other blocks' accesses conflict with those that are here.
  bool add(uint64_t page, const Claim& claim) {
    if (page / kPages != lastNumber_) last_ = &directories_[lastNumber_ = page / kPages];
    return merge((*last_)[page % kPages], claim);
  }
  bool add(const Claims& other) {
    bool agrees = true;
    for (const auto& [number, theirs] : other.directories_) {
      Directory& ours = directories_[number];
      for (size_t index = 0; index < kPages; ++index) agrees &= merge(ours[index], theirs[index]);
    }
    return agrees;
  }

 private:
  static constexpr size_t kPages = 64;
  using Directory = std::array<Claim, kPages>;

  static bool merge(Claim& ours, const Claim& theirs) {
    uint64_t conflicts = 0;
    for (const Role a : {kReader, kUpdater, kWriter}) {
      for (const Role b : {kReader, kUpdater, kWriter})
        conflicts |= conflict(a, b) ? ours[a] & theirs[b] : 0;
    }
    for (const Role role : {kReader, kUpdater, kWriter}) ours[role] |= theirs[role];
    return conflicts == 0;
  }

  std::unordered_map<uint64_t, Directory> directories_;
  uint64_t lastNumber_ = ~uint64_t{0};
  Directory* last_ = nullptr;
};

}  // namespace lockstep::check
