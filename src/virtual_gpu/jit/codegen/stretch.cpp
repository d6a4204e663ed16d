#include "virtual_gpu/jit/codegen/stretch.h"

#include <algorithm>
#include <unordered_set>

namespace lockstep::jit {
namespace {

// Whatever lies between two checked accesses is compiled twice.
constexpr size_t kMaxGap = 24;
// One failed check slows the whole stretch.
constexpr size_t kMaxChecks = 8;

using Way = AccessPlan::Way;

const AccessPlan* planOf(const BlockPlan& plan, NodeId id) {
  const auto found = plan.accesses.find(id);
  return found == plan.accesses.end() ? nullptr : &found->second;
}

}  // namespace

Stretch findStretch(const Graph& graph, const Block& block, const BlockPlan& plan, size_t begin) {
  Stretch stretch{.end = begin};
  std::unordered_set<NodeId> loadedHere;  // With everything that is computed from it.
  const auto isLoadedHere = [&](NodeId id) { return loadedHere.contains(id); };
  for (size_t at = begin; at < block.body.size() && at <= stretch.end + kMaxGap; ++at) {
    const NodeId id = block.body[at];
    const Node& node = graph[id];
    const AccessPlan* access = planOf(plan, id);
    if (access == nullptr) {
      if (!isPure(node.op) && node.op != Op::Result && node.op != Op::BranchLanes) break;
      if (std::ranges::any_of(node.operands, isLoadedHere)) loadedHere.insert(id);
      if (node.op == Op::Result && at == stretch.end) ++stretch.end;
      continue;
    }
    if (access->way != Way::Windows && access->way != Way::LocalRows) break;
    loadedHere.insert(id);
    if (!access->hasSpanCheck()) continue;
    if (std::ranges::count(stretch.checks, access->check) == 0) {
      if (isLoadedHere(node.operands.front()) || isLoadedHere(node.operands.back()) ||
          stretch.checks.size() == kMaxChecks)
        break;
      stretch.checks.push_back(access->check);
    }
    stretch.end = at + 1;
  }

  std::unordered_set<NodeId> needed;
  for (const size_t check : stretch.checks) {
    const Node& leader = graph[plan.checks[check].leader];
    needed.insert({leader.operands.front(), leader.operands.back()});
  }
  for (size_t at = stretch.end; at-- > begin;) {
    const NodeId id = block.body[at];
    if (needed.contains(id)) needed.insert(graph[id].operands.begin(), graph[id].operands.end());
    (needed.contains(id) ? stretch.ahead : stretch.rest).push_back(id);
  }
  std::ranges::reverse(stretch.ahead);
  std::ranges::reverse(stretch.rest);
  return stretch;
}

}  // namespace lockstep::jit
