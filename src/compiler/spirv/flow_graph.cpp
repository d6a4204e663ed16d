#include "compiler/spirv/flow_graph.h"

#include <algorithm>
#include <utility>

namespace lockstep::compiler::spirv {
namespace {

using namespace spv;

std::span<const Id> targetsOf(const Block& block) {
  const Instruction& last = block.code.at(block.code.size() - 1);
  if (last.op == OpBranch) return last.ids;
  if (last.op == OpBranchConditional || last.op == OpSwitch) return std::span(last.ids).subspan(1);
  return {};
}

std::vector<FlowNode> inReversePostOrder(const Function& function) {
  std::map<Id, const Block*> unseen;
  for (const Block& block : function.blocks) unseen[block.label] = &block;
  std::vector<FlowNode> nodes;
  std::vector<std::pair<const Block*, std::span<const Id>>> path;
  const auto enter = [&](Id label) {
    if (const auto block = unseen.extract(label))
      path.emplace_back(block.mapped(), targetsOf(*block.mapped()));
  };
  enter(function.blocks.at(0).label);
  while (!path.empty()) {
    auto& [block, rest] = path.back();
    if (rest.empty()) {
      nodes.push_back({block});
      path.pop_back();
    } else {
      const Id next = rest.back();
      rest = rest.first(rest.size() - 1);
      enter(next);
    }
  }
  std::ranges::reverse(nodes);
  return nodes;
}

void connect(std::vector<FlowNode>& nodes) {
  std::map<Id, size_t> positions;
  for (const FlowNode& node : nodes) positions.emplace(node.block->label, positions.size());
  for (size_t index = 0; index < nodes.size(); ++index) {
    for (const Id target : targetsOf(*nodes[index].block)) {
      const size_t to = nodes[index].successors.emplace_back(positions.at(target));
      if (to > index) ++nodes[to].predecessors;
    }
  }
  for (size_t index = 0; index < nodes.size(); ++index) {
    for (const Instruction& in : nodes[index].block->code) {
      if (in.op != OpLoopMerge && in.op != OpSelectionMerge) continue;
      nodes[index].isLoop = in.op == OpLoopMerge;
      for (const Id label : in.ids) {
        if (!positions.contains(label) || positions[label] <= index) continue;
        FlowNode& meeting = nodes[positions[label]];
        const bool continues = label != in[0];
        // With one way in, the branch's own mask is right, unless lanes take it on different trips.
        if (meeting.predecessors < 2 && (continues || in.op == OpSelectionMerge)) continue;
        meeting.header = index;
        meeting.continues = continues;
      }
    }
  }
}

/// A lane that escapes ends at a return, or comes round to the header again.
bool isReachedByAll(std::span<const FlowNode> nodes, size_t meeting) {
  const size_t header = *nodes[meeting].header;
  const bool mayRepeat = nodes[header].isLoop && !nodes[meeting].continues;
  std::set<size_t> seen{header, meeting};
  std::vector<size_t> pending{header};
  while (!pending.empty()) {
    const FlowNode& node = nodes[pending.back()];
    pending.pop_back();
    if (node.successors.empty() && node.block->code.back().op != OpUnreachable) return false;
    for (const size_t next : node.successors) {
      if (next < header || (next == header && !mayRepeat)) return false;
      if (seen.insert(next).second) pending.push_back(next);
    }
  }
  return true;
}

bool spreadNeeds(std::vector<FlowNode>& nodes) {
  bool changed = false;
  const auto raise = [&](bool& flag) { changed |= !std::exchange(flag, true); };
  for (size_t index = nodes.size(); index-- != 0;) {
    FlowNode& node = nodes[index];
    const auto needs = [&](size_t to) { return edgeNeedsLanes(nodes, index, to); };
    if (node.usesLanes || std::ranges::any_of(node.successors, needs)) raise(node.needsLanes);
    if (node.needsLanes) raise(node.needsLanesAtEntry);
    if (!node.needsLanesAtEntry || !node.header) continue;
    FlowNode& header = nodes[*node.header];
    raise(header.isLoop && !node.continues ? header.needsLanesAtEntry : header.needsLanes);
  }
  return changed;
}

}  // namespace

bool edgeNeedsLanes(std::span<const FlowNode> nodes, size_t from, size_t to) {
  return to <= from ? nodes[to].needsLanes : nodes[to].needsLanesAtEntry && !nodes[to].header;
}

std::vector<FlowNode> analyseFlow(const Function& function,
                                  const std::function<bool(const Instruction&)>& usesLanes) {
  std::vector<FlowNode> nodes = inReversePostOrder(function);
  connect(nodes);
  for (FlowNode& node : nodes) node.usesLanes = std::ranges::any_of(node.block->code, usesLanes);
  while (spreadNeeds(nodes)) {
  }
  for (size_t index = 0; index < nodes.size(); ++index) {
    if (nodes[index].header && nodes[index].needsLanesAtEntry)
      nodes[index].isReachedByAll = isReachedByAll(nodes, index);
  }
  return nodes;
}

}  // namespace lockstep::compiler::spirv
