#pragma once

#include <bit>
#include <span>
#include <vector>

#include "lockstep/profile.h"

namespace lockstep::profile {

/// Charges each lane that one wave leaves out of a vector instruction to the branch that holds it.
class IdleLanes {
 public:
  void start(uint64_t lanes) {
    lanes_ = lanes;
    culprit_ = kNobody;
    holders_.clear();
  }

  /// For the lanes that stop next.
  void blame(uint32_t site) { culprit_ = site; }

  [[gnu::always_inline]] void run(uint64_t lanes, uint32_t instructions,
                                  std::span<Counters> sites) {
    if (lanes != lanes_) change(lanes, sites);
    instructions_ += instructions;
  }

  void settle(std::span<Counters> sites) {
    for (const Holder& holder : holders_) {
      sites[holder.site].idleLanes += instructions_ * holder.count;
    }
    instructions_ = 0;
  }

 private:
  static constexpr uint32_t kNobody = ~uint32_t{0};

  struct Holder {
    uint32_t site = 0;
    uint32_t count = 0;
    uint64_t lanes = 0;
  };

  /// Lanes that stop are held by the branch that has just run, or else by the one whose other
  /// side now runs.
  [[gnu::always_inline]] void change(uint64_t lanes, std::span<Counters> sites) {
    settle(sites);
    uint64_t stopped = lanes_ & ~lanes;
    lanes_ = lanes;
    for (size_t index = holders_.size(); index-- > 0;) {
      Holder& holder = holders_[index];
      if ((holder.lanes & lanes) == 0) continue;
      culprit_ = holder.site;
      holder.lanes &= ~lanes;
      holder.count = std::popcount(holder.lanes);
      if (holder.lanes == 0) holders_.erase(holders_.begin() + index);
    }
    if (stopped == 0 || culprit_ == kNobody) return;
    if (!holders_.empty() && holders_.back().site == culprit_) {
      stopped |= holders_.back().lanes;
      holders_.pop_back();
    }
    holders_.push_back({culprit_, static_cast<uint32_t>(std::popcount(stopped)), stopped});
  }

  uint64_t lanes_ = 0;
  uint64_t instructions_ = 0;  ///< Since the lanes last changed.
  uint32_t culprit_ = kNobody;
  std::vector<Holder> holders_;
};

}  // namespace lockstep::profile
