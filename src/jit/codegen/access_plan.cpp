#include "jit/codegen/access_plan.h"

#include <map>
#include <tuple>

#include "support/bits.h"

namespace lockstep::jit {
namespace {

using ir::Space;
using Way = AccessPlan::Way;

// A wider span fails more often near the ends of an allocation, where all its accesses are slow.
constexpr int64_t kMaxSpanBytes = 8192;

Way chooseWay(const KernelFunction& function, const Node& node) {
  const NodeId address = node.operands[0];
  const Pattern& pattern = function.analysis[address];
  if (node.access.space == Space::Local) {
    return function.analysis.isUniform(address) ? Way::LocalRows : Way::ByLane;
  }
  if (pattern.isVarying() || (pattern.stride == 0 && !pattern.wraps.empty())) return Way::ByLane;
  // A generic address that is the same in all lanes may still be local, and differ in its data.
  if (pattern.stride == 0 && node.access.space == Space::Generic) return Way::ByLane;
  return Window(node.access, pattern.run, pattern.stride).isWorthwhile() ? Way::Windows
                                                                         : Way::ByLane;
}

bool isKnownSafe(const KernelFunction& function, const Node& node, unsigned alignment) {
  const Bounds bounds = function.analysis[node.operands[0]].all;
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
      if (op == Op::Meet || op == Op::Barrier || op == Op::BarrierArrive) open_.clear();
    }
    for (auto& [id, access] : plan_.accesses) {
      if (access.way != Way::ByLane && !access.isKnownSafe) {
        access.offset -= plan_.checks[access.check].start;
      }
    }
    return std::move(plan_);
  }

 private:
  void add(NodeId id) {
    const Node& node = graph_[id];
    AccessPlan& access = plan_.accesses[id];
    access.way = node.op == Op::Atomic ? Way::ByLane : chooseWay(function_, node);
    access.alignment = node.access.alignment;
    if (access.way != Way::Windows) {
      // Rows and gathers work in whole words, so an element must not straddle two.
      access.alignment =
          std::max(access.alignment, std::min<unsigned>(node.access.elementBytes, 4));
    }
    access.isKnownSafe = isKnownSafe(function_, node, access.alignment);
    if (access.way != Way::ByLane && !access.isKnownSafe) joinCheck(id, access);
  }

  void joinCheck(NodeId id, AccessPlan& access) {
    const Node& node = graph_[id];
    const Pattern& pattern = function_.analysis[node.operands[0]];
    const Window window(node.access, pattern.run, pattern.stride);
    const auto [base, offset] = baseAndOffset(graph_, node.operands[0]);
    // Local memory is not linear within a word, so there only whole words share.
    const unsigned period =
        access.way == Way::LocalRows ? std::max(access.alignment, 4U) : access.alignment;
    const Key key{base, node.access.space, node.op, access.alignment, offset & (period - 1)};

    if (const auto found = open_.find(key); found != open_.end()) {
      SpanCheck& check = plan_.checks[found->second];
      const int64_t leaderOffset = baseAndOffset(graph_, graph_[check.leader].operands[0]).second;
      access.offset = offset - leaderOffset + window.start();
      const int64_t start = std::min(check.start, access.offset);
      const int64_t end = std::max(check.start + check.bytes, access.offset + window.bytes());
      if (end - start <= kMaxSpanBytes) {
        check.start = start;
        check.bytes = end - start;
        access.check = found->second;
        return;
      }
    }
    access.offset = window.start();
    access.check = open_[key] = plan_.checks.size();
    plan_.checks.push_back({id, window.start(), window.bytes(), function_.newCache()});
  }

  using Key = std::tuple<NodeId, Space, Op, unsigned, int64_t>;

  KernelFunction& function_;
  const Graph& graph_;
  BlockPlan plan_;
  std::map<Key, size_t> open_;
};

}  // namespace

std::pair<NodeId, int64_t> baseAndOffset(const Graph& graph, NodeId address) {
  const Node& node = graph[address];
  const bool isConstant = node.op == Op::Constant;
  if (!isConstant && node.op != Op::Add) return {address, 0};
  const auto bits = graph.constant(isConstant ? address : node.operands[1]);
  const int64_t offset = signExtend(bits.value_or(0), ir::bitWidth(node.type));
  if (!bits || offset != signExtend(offset, 32)) return {address, 0};
  return {isConstant ? kNone : node.operands[0], offset};
}

BlockPlan planAccesses(KernelFunction& function, const Block& block) {
  return Planner(function).plan(block);
}

}  // namespace lockstep::jit
