#pragma once

#include <cstdint>
#include <memory>
#include <optional>

namespace lockstep::check {

/// A party is a member of a block: a thread, a wave, all of it, or some work of its units.
constexpr uint64_t partyOf(uint32_t block, unsigned member) {
  return uint64_t{block} << 19 | member;
}

/// A vector clock: for each party, the time up to which its accesses are known to be over.
///
/// It is an immutable Patricia tree. Copies are free, and joining two clocks costs only as much as
/// they differ, so a lock that has passed through a million threads is still cheap to pass on.
class Clock {
 public:
  Clock() = default;
  Clock(uint64_t party, uint32_t time);

  bool empty() const { return !root_; }
  std::optional<uint32_t> timeOf(uint64_t party) const;

  /// Takes the later time for each party.
  void join(const Clock& other) {
    if (other.root_ && other.root_ != root_) root_ = merge(root_, other.root_);
  }

  /// Whether the two are one tree; clocks with the same times need not be.
  bool operator==(const Clock&) const = default;

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;

  static Tree merge(const Tree& a, const Tree& b);

  Tree root_;
};

}  // namespace lockstep::check
