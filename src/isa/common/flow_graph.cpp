#include "isa/common/flow_graph.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace lockstep::isa {
namespace {

/// The nodes that `root` reaches, each after those that it leads to.
Indices postOrder(const std::vector<Indices>& edges, uint32_t root) {
  Indices order;
  std::vector<bool> seen(edges.size());
  std::vector<std::pair<uint32_t, size_t>> path{{root, 0}};
  while (!path.empty()) {
    auto& [node, visited] = path.back();
    if (visited == edges[node].size()) {
      order.push_back(node);
      path.pop_back();
    } else if (const uint32_t target = edges[node][visited++]; !seen[target]) {
      seen[target] = true;
      path.emplace_back(target, 0);
    }
  }
  return order;
}

}  // namespace

FlowGraph::FlowGraph(std::vector<Indices> edges) : next(std::move(edges)), previous(next.size()) {
  for (uint32_t index = 0; index < next.size(); ++index) {
    std::ranges::sort(next[index]);
    next[index].erase(std::ranges::unique(next[index]).begin(), next[index].end());
    for (const uint32_t target : next[index]) previous[target].push_back(index);
  }
  for (uint32_t index = 0; index < next.size(); ++index) {
    const bool continues =
        index != 0 && previous[index].size() == 1 && next[index - 1] == Indices{index};
    if (!continues) blocks.push_back({.first = index});
    blocks.back().end = index + 1;
    blockOf.push_back(blocks.size() - 1);
  }
  predecessors.resize(blocks.size());
  for (uint32_t block = 0; block < blocks.size(); ++block) {
    for (const uint32_t target : next[blocks[block].end - 1]) {
      blocks[block].successors.push_back(blockOf[target]);
      predecessors[blockOf[target]].push_back(block);
    }
  }
}

Indices FlowGraph::forwardOrder() const {
  const uint32_t root = blocks.size();
  std::vector<Indices> edges(root + 1);
  for (uint32_t block = 0; block < root; ++block) {
    edges[block] = blocks[block].successors;
    edges[root].push_back(block);
  }
  const Indices order = postOrder(edges, root);
  return {order.rbegin() + 1, order.rend()};
}

// Cooper, Harvey and Kennedy's iteration, on the reversed graph with one exit added.
Indices FlowGraph::postDominators() const {
  const uint32_t exit = blocks.size();
  std::vector<Indices> reversed = predecessors;
  reversed.emplace_back();
  Indices parent(exit + 1, kNowhere);
  for (uint32_t block = 0; block < exit; ++block) {
    if (!blocks[block].successors.empty()) continue;
    reversed[exit].push_back(block);
    parent[block] = exit;
  }
  const Indices order = postOrder(reversed, exit);
  Indices rank(exit + 1);
  for (uint32_t position = 0; position < order.size(); ++position) rank[order[position]] = position;
  const auto commonAncestor = [&](uint32_t a, uint32_t b) {
    while (a != b) (rank[a] < rank[b] ? a : b) = parent[rank[a] < rank[b] ? a : b];
    return a;
  };
  for (bool changed = true; std::exchange(changed, false);) {
    for (const uint32_t block : order | std::views::reverse | std::views::drop(1)) {
      uint32_t found = kNowhere;
      for (const uint32_t successor : blocks[block].successors) {
        if (parent[successor] == kNowhere) continue;
        found = found == kNowhere ? successor : commonAncestor(found, successor);
      }
      if (found != kNowhere) changed |= std::exchange(parent[block], found) != found;
    }
  }
  parent.pop_back();
  std::ranges::replace(parent, exit, kNowhere);
  return parent;
}

}  // namespace lockstep::isa
