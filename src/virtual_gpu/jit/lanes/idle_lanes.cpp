// Follows one idle lane from a branch until it gets to where it would have skipped to. Each value
// is known only as a constant bit, or as what some node held at the branch.
#include "virtual_gpu/jit/lanes/idle_lanes.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "virtual_gpu/jit/graph/mask_algebra.h"

namespace lockstep::jit {
namespace {

/// A node, or one of these.
using Contents = uint32_t;
constexpr Contents kUnseen = kNone;
constexpr Contents kUnknown = kNone - 1;
constexpr Contents kZero = kNone - 2;
constexpr Contents kOne = kNone - 3;

Contents either(Contents a, Contents b) {
  return a == kUnseen ? b : b == kUnseen || a == b ? a : kUnknown;
}

Contents combine(Op op, Contents a, Contents b) {
  const Contents neutral = op == Op::And ? kOne : kZero;
  const Contents decisive = op == Op::And ? kZero : kOne;
  if (op != Op::Xor && (a == decisive || b == decisive)) return decisive;
  if (a == kUnseen || b == kUnseen) return kUnseen;
  if (a == neutral || b == neutral) return a == neutral ? b : a;
  return a != b || a == kUnknown ? kUnknown : op == Op::Xor ? kZero : a;
}

class IdleLane {
 public:
  IdleLane(const Graph& graph, const MaskFacts& facts, const LaneNeeds& needs)
      : graph_(graph), facts_(facts), needs_(needs) {}

  /// For a lane whose bit is 0 at the test that ends the block.
  bool canSkip(BlockId from, bool isTargetCopied) {
    from_ = from;
    to_ = facts_.successorFor(from, false);
    bits_ = facts_.onEdge(from, to_);
    mask_ = facts_.testEnding(from).value().mask;
    const BlockId entered = facts_.successorFor(from, true);
    const bool ends = onlyExits(to_);
    if (isTargetCopied && !passTarget()) return false;
    if (!addToRegion(entered, ends ? kNone : to_) || region_.empty()) return false;
    // The region lies after the branch, or is the loop that it leaves.
    const BlockId header = graph_.blocks[from].loop;
    const bool isWellNested =
        *region_.begin() > from ||
        (*region_.begin() == header && (ends || to_ > graph_.blocks[header].latch));
    return isWellNested && doesNothing(ends) && (ends || arrivesUnchanged());
  }

  bool needsNoThread() {
    addToRegion(0, kNone);
    return doesNothing(true);
  }

  /// Tests at which this lane may lead the wave where no other lane wants to go.
  const std::vector<BlockId>& misledTests() const { return misledTests_; }

 private:
  /// In a loop, what held at the branch may hold no more.
  std::optional<bool> bitAtTest(BlockId at) const {
    const std::optional<MaskTest> test = facts_.testEnding(at);
    return test && from_ != kNone && at > from_ ? facts_.bitOf(test->mask, bits_) : std::nullopt;
  }

  std::vector<BlockId> waysFrom(BlockId at) const {
    return bitAtTest(at) == true ? std::vector{facts_.successorFor(at, true)}
                                 : graph_.blocks[at].successors;
  }

  /// Compilers copy the block that turns from `then` to `else` to the end of `then`. The two ways
  /// then meet only after it.
  bool passTarget() {
    const bool leavesLoop = graph_.blocks[to_].loop != graph_.blocks[from_].loop;
    const std::vector<BlockId> ways = waysFrom(to_);
    if (leavesLoop || ways.size() != 1 || ways[0] <= to_) return false;
    passed_ = to_;
    region_.insert(std::exchange(to_, ways[0]));
    return true;
  }

  bool onlyExits(BlockId at) const {
    for (;; at = graph_.blocks[at].successors[0]) {
      const Block& block = graph_.blocks[at];
      const auto hasEffect = [&](NodeId id) { return !isPure(graph_[id].op); };
      if (std::ranges::count_if(block.body, hasEffect) != 1) return false;
      const Op last = graph_[block.body.back()].op;
      if (last != Op::Jump || block.successors[0] <= at) return last == Op::Exit;
    }
  }

  /// False if it gets past `last`, other than to fail.
  bool addToRegion(BlockId start, BlockId last) {
    for (std::vector pending{start}; !pending.empty();) {
      const BlockId at = pending.back();
      pending.pop_back();
      if (at == to_ || !region_.insert(at).second) continue;
      if (at > last && !graph_.blocks[at].isDoomed) return false;
      std::ranges::copy(waysFrom(at), std::back_inserter(pending));
    }
    return true;
  }

  Contents atBranch(Need need) const {
    if (!need.isBit) return need.node;
    if (from_ == kNone && graph_[need.node].op == Op::StartLanes) return kZero;
    if (const std::optional<bool> bit = facts_.bitOf(need.node, bits_)) return *bit ? kOne : kZero;
    return from_ != kNone && facts_.isFromLanes(need.node) && isSubset(graph_, need.node, mask_)
               ? kZero
               : need.node;
  }

  /// From the branch to the latch, a node of the loop may not have been computed again yet.
  Contents read(Need need, BlockId user) const {
    const Node& node = graph_[need.node];
    if (isLeaf(node.op) || !region_.contains(node.block)) return atBranch(need);
    const auto found = contents_.find(need.index());
    const Contents latest = found != contents_.end() ? found->second : kUnseen;
    return from_ != kNone && node.block <= from_ && user > from_ ? either(atBranch(need), latest)
                                                                 : latest;
  }

  Contents readOnEdge(Need phi, size_t edge) const {
    const Node& node = graph_[phi.node];
    const BlockId before = graph_.blocks[node.block].predecessors[edge];
    if (before != from_ &&
        (!region_.contains(before) || std::ranges::count(waysFrom(before), node.block) == 0))
      return kUnseen;
    return read({node.operands[edge], phi.isBit}, before == from_ ? before + 1 : before);
  }

  /// In a loop, an operation whose operands stay as they are gives the same again.
  Contents recompute(NodeId id) const {
    Contents result = id;
    for (const NodeId operand : graph_[id].operands) {
      const Contents now = read({operand}, graph_[id].block);
      if (now == kUnseen) return kUnseen;
      if (now != operand) result = kUnknown;
    }
    return result;
  }

  Contents compute(Need need) const {
    const Node& node = graph_[need.node];
    const auto operand = [&](size_t at) {
      return read({node.operands[at], need.isBit}, node.block);
    };
    if (node.op == Op::Phi) {
      Contents met = kUnseen;
      for (size_t edge = 0; edge < node.operands.size(); ++edge)
        met = either(met, readOnEdge(need, edge));
      return met;
    }
    if (!need.isBit && isLaneWise(node.op) && node.block <= from_) return recompute(need.node);
    if (node.op == Op::Select) return either(operand(1), operand(2));
    if (node.op == Op::Merge && !need.isBit) {
      const Contents bit = read({node.operands[0], true}, node.block);
      return bit == kZero ? operand(2) : bit == kUnseen ? kUnseen : kUnknown;
    }
    if (!need.isBit || !isBitwise(node.op)) return kUnknown;
    return node.op == Op::Not ? combine(Op::Xor, operand(0), kOne)
                              : combine(node.op, operand(0), operand(1));
  }

  template <class Visit>
  void forEachNeed(BlockId at, Visit visit) const {
    for (const auto* nodes : {&graph_.blocks[at].phis, &graph_.blocks[at].body}) {
      for (const NodeId id : *nodes) {
        visit(Need{id, false});
        if (graph_[id].type == graph_.maskType()) visit(Need{id, true});
      }
    }
  }

  void follow() {
    for (bool changed = true; changed;) {
      changed = false;
      for (const BlockId at : region_) {
        forEachNeed(at, [&](Need need) {
          const Contents now = compute(need);
          Contents& known = contents_.try_emplace(need.index(), kUnseen).first->second;
          changed |= either(known, now) != known;
          known = either(known, now);
        });
      }
    }
  }

  bool doesNothing(bool wouldHaveExited) {
    follow();
    for (const BlockId at : region_) {
      if (const auto test = facts_.testEnding(at); test && read({test->mask, true}, at) != kZero)
        misledTests_.push_back(at);
      for (const NodeId id : graph_.blocks[at].body) {
        const Node& node = graph_[id];
        const std::optional<MaskTest> test = facts_.testOf(id);
        if ((test && needs_.isNeeded({id}) && read({test->mask, true}, at) != kZero) ||
            (actsOnLanes(node) && read({node.operands.back(), true}, at) != kZero) ||
            ((node.op == Op::Barrier || node.op == Op::Exit) && !wouldHaveExited))
          return false;
      }
    }
    return true;
  }

  bool arrivesUnchanged() const {
    bool holds = true;
    const Block& target = graph_.blocks[to_];
    const size_t own = std::ranges::find(target.predecessors, passed_ != kNone ? passed_ : from_) -
                       target.predecessors.begin();
    for (const NodeId phi : target.phis) {
      for (const Need need : {Need{phi, false}, Need{phi, true}}) {
        for (size_t edge = 0; edge < target.predecessors.size() && needs_.isNeeded(need); ++edge) {
          const Contents arriving = readOnEdge(need, edge);
          const Contents skipping = passed_ != kNone
                                        ? readOnEdge(need, own)
                                        : atBranch({graph_[phi].operands[own], need.isBit});
          holds &= arriving == kUnseen || (arriving == skipping && arriving != kUnknown);
        }
      }
    }
    for (const BlockId at : region_) {
      if (at > from_ && at != passed_) continue;  // The lane can use nothing else directly.
      forEachNeed(at, [&](Need need) {
        const auto isOutside = [&](BlockId user) { return !region_.contains(user); };
        if (std::ranges::any_of(needs_.usersOf(need), isOutside))
          holds &= at == passed_ ? read(need, at) != kUnknown : read(need, at) == atBranch(need);
      });
    }
    return holds;
  }

  const Graph& graph_;
  const MaskFacts& facts_;
  const LaneNeeds& needs_;
  BlockId from_ = kNone;
  BlockId to_ = kNone;
  BlockId passed_ = kNone;  ///< Between the two.
  NodeId mask_ = kNone;
  std::vector<BlockId> misledTests_;
  MaskFacts::Bits bits_;
  std::set<BlockId> region_;
  std::unordered_map<size_t, Contents> contents_;  ///< By Need::index().
};

}  // namespace

bool idleLanesCanSkip(const Graph& graph, const MaskFacts& facts, const LaneNeeds& needs) {
  std::vector<BlockId> pending;
  for (BlockId at = 0; at < graph.blocks.size(); ++at) {
    if (needs.divides(at)) pending.push_back(at);
  }
  if (graph.specialisation.block.volume() % graph.lanes() != 0) {
    IdleLane lane(graph, facts, needs);
    if (!lane.needsNoThread()) return false;
    std::ranges::copy(lane.misledTests(), std::back_inserter(pending));
  }
  std::vector<bool> seen(graph.blocks.size());
  while (!pending.empty()) {
    const BlockId at = pending.back();
    pending.pop_back();
    const bool isShortcut = graph[graph.blocks[at].body.back()].immediate != 0;
    if (seen[at] || isShortcut ||
        needs.known({facts.testEnding(at).value().mask, true}, at) == true)
      continue;
    seen[at] = true;
    const auto isProved = [&](bool isTargetCopied) {
      IdleLane lane(graph, facts, needs);
      if (!lane.canSkip(at, isTargetCopied)) return false;
      std::ranges::copy(lane.misledTests(), std::back_inserter(pending));
      return true;
    };
    if (!isProved(false) && !isProved(true)) return false;
  }
  return true;
}

}  // namespace lockstep::jit
