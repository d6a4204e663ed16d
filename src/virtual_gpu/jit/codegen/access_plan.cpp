#include "virtual_gpu/jit/codegen/access_plan.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "support/bits.h"

#include "virtual_gpu/jit/analysis/addresses.h"

namespace lockstep::jit {
namespace {

using ir::Space;
using Way = AccessPlan::Way;

// A wider span fails more often near the ends of an allocation, where all its accesses are slow.
constexpr int64_t kMaxSpanGrowth = 8192;
constexpr size_t kMaxMembers = 4;
constexpr unsigned kMaxUnrolledLanes = 512;

std::vector<Window> cutIntoWindows(const KernelFunction& function, const Node& node, unsigned run) {
  std::vector<Window> windows;
  for (unsigned lane = 0; lane < function.lanes; lane += run) {
    windows.emplace_back(node.access, function.analysis[node.operands[0]], lane, run);
  }
  return windows;
}

std::optional<unsigned> costOf(const Node& node, const std::vector<Window>& windows) {
  unsigned total = 0;
  for (const Window& window : windows) {
    const std::optional<unsigned> cost = window.cost();
    if (!cost) return std::nullopt;
    const bool canStore =
        window.isOneAddress() || (window.isOneToOne() && !window.splitsElements());
    if (node.op == Op::Store && !canStore) return std::nullopt;
    total += *cost;
  }
  return total;
}

/// Empty if the access has to go lane by lane.
std::vector<Window> chooseWindows(const KernelFunction& function, const Node& node) {
  const Pattern& pattern = function.analysis[node.operands[0]];
  if (pattern.isVarying() || !hasTidyOffsets(node.access, pattern)) return {};
  // The analysis counts on scalars from such a load.
  if (const unsigned run = runOfLoad(function.graph, node.access, pattern);
      run > 1 && node.op == Op::Load) {
    return cutIntoWindows(function, node, run);
  }
  std::vector<Window> best;
  unsigned lowest = ~0U;
  for (unsigned run = pattern.run; run * kMaxRuns >= function.lanes; run /= 2) {
    std::vector<Window> windows = cutIntoWindows(function, node, run);
    const std::optional<unsigned> cost = costOf(node, windows);
    if (!cost || *cost >= lowest) continue;
    lowest = *cost;
    best = std::move(windows);
  }
  return best;
}

bool isKnownSafe(const KernelFunction& function, const Node& node, unsigned alignment) {
  const Bounds bounds = function.analysis[node.operands[0]].bounds;
  return node.access.space == Space::Shared && (bounds.bits & (alignment - 1)) == 0 &&
         bounds.max + node.access.bytes() <= function.graph.specialisation.staticSharedBytes;
}

class Planner {
 public:
  explicit Planner(KernelFunction& function) : function_(function), graph_(function.graph) {}

  BlockPlan plan(const Block& block) {
    for (const NodeId id : block.body) {
      const Op op = graph_[id].op;
      if (op == Op::Load || op == Op::Store || op == Op::Atomic) add(id);
      if (op == Op::Meet || op == Op::Barrier || op == Op::BarrierArrive || op == Op::Call) {
        open_.clear();
        openByLane_.clear();
      }
    }
    return std::move(plan_);
  }

 private:
  void add(NodeId id) {
    const Node& node = graph_[id];
    AccessPlan& access = plan_.accesses[id];
    if (node.op == Op::Atomic) {
      access.way = isInlineAtomic(node.access, function_.analysis[node.operands[0]])
                       ? Way::ByLane
                       : Way::OutOfLine;
    } else if (movesAsOne(node.access)) {
      access.way = Way::OutOfLine;
    } else if (node.access.space != Space::Local) {
      access.windows = chooseWindows(function_, node);
      if (!access.windows.empty()) access.way = Way::Windows;
    } else if (function_.analysis.isUniform(node.operands[0])) {
      access.way = Way::LocalRows;
    }
    access.alignment = node.access.alignment;
    if (node.op == Op::Atomic) {
      access.alignment = std::max<unsigned>(access.alignment, node.access.elementBytes);
    } else if (node.access.space == Space::Local) {
      // It is moved in words, or within one.
      const unsigned piece =
          access.way == Way::LocalRows ? node.access.elementBytes : node.access.bytes();
      access.alignment = std::max(access.alignment, std::min(std::bit_ceil(piece), 4U));
    }
    access.isKnownSafe = isKnownSafe(function_, node, access.alignment);
    if (access.hasSpanCheck()) {
      joinCheck(id, access);
    } else if (access.way == Way::ByLane && node.op != Op::Atomic) {
      joinLaneCheck(id, access);
    } else {
      access.cache = function_.newCache();
    }
  }

  /// What must be in bounds, from the address of each run's first lane.
  static std::pair<int64_t, int64_t> spanOf(const Node& node, const AccessPlan& access) {
    // Stores are masked, and shared memory has room to spare after its end.
    const bool readsOn = node.op == Op::Load && node.access.space != Space::Shared;
    int64_t start = 0;
    int64_t end = node.access.bytes();
    for (const Window& window : access.windows) {
      start = std::min(start, window.start());
      end = std::max<int64_t>(end,
                              window.start() + (readsOn ? window.readBytes() : window.usedBytes()));
    }
    return {start, end};
  }

  void joinCheck(NodeId id, AccessPlan& access) {
    const Node& node = graph_[id];
    const auto [start, end] = spanOf(node, access);
    const auto [base, offset] = baseAndOffset(graph_, node.operands[0]);
    const Key key{base, node.access.space, node.op, access.alignment,
                  offset & (access.alignment - 1)};

    if (const auto found = open_.find(key); found != open_.end()) {
      SpanCheck& check = plan_.checks[found->second];
      access.offset = offset - baseAndOffset(graph_, graph_[check.leader].operands[0]).second;
      const int64_t joinedStart = std::min(check.start, access.offset + start);
      const int64_t joinedEnd = std::max(check.start + check.bytes, access.offset + end);
      if (joinedEnd - joinedStart <= end - start + kMaxSpanGrowth) {
        check.start = joinedStart;
        check.bytes = joinedEnd - joinedStart;
        access.check = found->second;
        addMember(check, node, access);
        return;
      }
    }
    access.offset = 0;
    access.check = open_[key] = plan_.checks.size();
    plan_.checks.push_back({id, start, static_cast<uint32_t>(end - start), function_.newCache()});
    addMember(plan_.checks.back(), node, access);
  }

  void joinLaneCheck(NodeId id, AccessPlan& access) {
    const Node& node = graph_[id];
    const auto [base, offset] = baseAndOffset(graph_, node.operands[0]);
    const Key key{base, node.access.space, node.op, access.alignment,
                  offset & (access.alignment - 1)};
    access.hasLaneCheck = true;
    if (const auto found = openByLane_.find(key); found != openByLane_.end()) {
      LaneCheck& check = plan_.laneChecks[found->second];
      const Node& leader = graph_[check.leader];
      access.offset = offset - baseAndOffset(graph_, leader.operands[0]).second;
      const int64_t start = std::min(check.start, access.offset);
      const int64_t end =
          std::max<int64_t>(check.start + check.bytes, access.offset + node.access.bytes());
      const bool isAlike = node.access.space != Space::Local &&
                           node.access.count == leader.access.count &&
                           node.access.bytes() == leader.access.bytes() &&
                           access.isKnownSafe == plan_.accesses.at(check.leader).isKnownSafe &&
                           (!graph_.byMask() || node.operands.back() == leader.operands.back());
      const bool keepsRow = plan_.laneChecks.size() - found->second <= kPointerRows;
      if (isAlike && keepsRow && end - start <= kMaxLaneSpan) {
        check.start = start;
        check.bytes = end - start;
        access.check = found->second;
        return;
      }
    }
    access.offset = 0;
    access.check = openByLane_[key] = plan_.laneChecks.size();
    plan_.laneChecks.push_back({id, 0, node.access.bytes(), function_.newCache(),
                                static_cast<unsigned>(access.check % kPointerRows)});
  }

  void addMember(SpanCheck& check, const Node& node, const AccessPlan& access) const {
    const Node& leader = graph_[check.leader];
    check.isOneScalarStore = &node == &leader && node.op == Op::Store &&
                             node.access.space == Space::Global &&
                             std::ranges::all_of(access.windows, &Window::isOneAddress);
    const bool fits = node.access.space == Space::Shared && access.windows.size() == 1 &&
                      (!graph_.byMask() || node.operands.back() == leader.operands.back()) &&
                      node.access.bytes() == leader.access.bytes() &&
                      check.members.size() < kMaxMembers;
    if (fits && (&node == &leader || !check.members.empty())) {
      check.members.push_back(access.offset);
    } else {
      check.members.clear();
    }
  }

  using Key = std::tuple<NodeId, Space, Op, unsigned, int64_t>;

  KernelFunction& function_;
  const Graph& graph_;
  BlockPlan plan_;
  std::map<Key, size_t> open_;
  std::map<Key, size_t> openByLane_;
};

/// Loads in innermost loops come first, then those whose pattern makes the code short.
void unrollScatteredLoads(const KernelFunction& function, std::vector<BlockPlan>& plans) {
  const Graph& graph = function.graph;
  std::vector<bool> hasInnerLoop(plans.size());
  for (const Block& block : graph.blocks) {
    const BlockId outer = block.latch != kNone ? graph.blocks[block.predecessors[0]].loop : kNone;
    if (outer != kNone) hasInnerLoop[outer] = true;
  }
  unsigned spent = 0;
  for (const bool inLoops : {true, false}) {
    for (BlockId at = 0; at < plans.size(); ++at) {
      const BlockId loop = graph.blocks[at].loop;
      if ((loop != kNone && !hasInnerLoop[loop]) != inLoops) continue;
      for (const NodeId id : graph.blocks[at].body) {
        const Node& node = graph[id];
        if (node.op != Op::Load || node.access.space == Space::Local ||
            !std::has_single_bit(node.access.count) ||
            plans[at].accesses.at(id).way != Way::ByLane ||
            (!inLoops && function.analysis[node.operands[0]].isVarying()))
          continue;
        spent += function.lanes;
        if (spent > kMaxUnrolledLanes) return;
        plans[at].accesses.at(id).isUnrolled = true;
      }
    }
  }
}

}  // namespace

std::vector<BlockPlan> planAccesses(KernelFunction& function) {
  std::vector<BlockPlan> plans;
  plans.reserve(function.graph.blocks.size());
  for (const Block& block : function.graph.blocks) plans.push_back(Planner(function).plan(block));
  unrollScatteredLoads(function, plans);
  return plans;
}

}  // namespace lockstep::jit
