#include "tools/check/races/clock.h"

#include <bit>

namespace lockstep::check {

struct Clock::Node {
  uint64_t prefix = 0;  ///< The bits above `bit` that all its parties share.
  uint64_t bit = 0;     ///< What tells its halves apart; 0 in a leaf.
  uint32_t time = 0;
  Tree zeros;
  Tree ones;

  bool spans(uint64_t party) const { return (party & -bit << 1) == prefix; }
};

Clock::Clock(uint64_t party, uint32_t time) : root_(std::make_shared<Node>(party, 0, time)) {}

std::optional<uint32_t> Clock::timeOf(uint64_t party) const {
  const Node* node = root_.get();
  if (node == nullptr) return std::nullopt;
  while (node->bit != 0) node = (party & node->bit) != 0 ? node->ones.get() : node->zeros.get();
  return node->prefix == party ? std::optional(node->time) : std::nullopt;
}

Clock::Tree Clock::merge(const Tree& a, const Tree& b) {
  if (!a || a == b) return b;
  const auto rebuilt = [](const Tree& like, Tree zeros, Tree ones) -> Tree {
    if (zeros == like->zeros && ones == like->ones) return like;
    return std::make_shared<Node>(like->prefix, like->bit, 0, std::move(zeros), std::move(ones));
  };
  if (a->bit == b->bit && a->prefix == b->prefix) {
    if (a->bit == 0) return a->time > b->time ? a : b;
    Tree zeros = merge(a->zeros, b->zeros);
    Tree ones = merge(a->ones, b->ones);
    const bool asB = zeros == b->zeros && ones == b->ones;
    return asB ? b : rebuilt(a, std::move(zeros), std::move(ones));
  }
  if (a->bit > b->bit && a->spans(b->prefix)) {
    return (b->prefix & a->bit) != 0 ? rebuilt(a, a->zeros, merge(a->ones, b))
                                     : rebuilt(a, merge(a->zeros, b), a->ones);
  }
  if (b->bit > a->bit && b->spans(a->prefix)) {
    return (a->prefix & b->bit) != 0 ? rebuilt(b, b->zeros, merge(a, b->ones))
                                     : rebuilt(b, merge(a, b->zeros), b->ones);
  }
  const uint64_t bit = std::bit_floor(a->prefix ^ b->prefix);
  const bool aIsOnes = (a->prefix & bit) != 0;
  return std::make_shared<Node>(a->prefix & -bit << 1, bit, 0, aIsOnes ? b : a, aIsOnes ? a : b);
}

}  // namespace lockstep::check
