#include "interfaces/driver/graphs/snapshots.h"

#include <algorithm>
#include <queue>

#include "interfaces/driver/code/launches.h"
#include "interfaces/driver/graphs/conditionals.h"
#include "interfaces/driver/graphs/objects.h"

namespace lockstep::driver {
namespace {

using Node = Snapshot::Node;
using Verdict = CUgraphExecUpdateResultInfo;

[[noreturn]] void reject(CUgraphInstantiateResult reason, CUgraphNode node) {
  throw InvalidGraph{{CUDA_ERROR_INVALID_VALUE}, reason, node};
}

/// Keeps to the order of creation where the edges allow. Fails if they form a cycle.
std::vector<size_t> sortTopologically(std::span<const Node> nodes) {
  std::vector<size_t> unmet(nodes.size());
  std::vector<std::vector<size_t>> followers(nodes.size());
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
  for (size_t node = 0; node < nodes.size(); ++node) {
    unmet[node] = nodes[node].after.size();
    for (const size_t earlier : nodes[node].after) followers[earlier].push_back(node);
    if (unmet[node] == 0) ready.push(node);
  }
  std::vector<size_t> order;
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const size_t follower : followers[order.back()]) {
      if (--unmet[follower] == 0) ready.push(follower);
    }
  }
  for (size_t node = 0; node < nodes.size(); ++node) {
    if (unmet[node] != 0) reject(CUDA_GRAPH_INSTANTIATE_INVALID_STRUCTURE, nodes[node].handle);
  }
  return order;
}

Snapshot snapshotOf(const Graph& graph, bool isConditional) {
  GraphObjects& state = graphObjects();
  Snapshot snapshot{.resources = graph.resources};
  for (const auto& node : graph.nodes) {
    if (isConditional && !mayBeConditional(node->operation.type()))
      reject(CUDA_GRAPH_INSTANTIATE_NODE_OPERATION_NOT_SUPPORTED, node->handle());
    Node& copy = snapshot.nodes.emplace_back(node->handle(), node->operation);
    for (CUgraphNode earlier : node->after) copy.after.push_back(state.nodes.get(earlier)->index);
    for (CUgraph body : node->bodies)
      copy.bodies.push_back(snapshotOf(*state.graphs.get(body), isConditional || node->condition));
  }
  snapshot.order = sortTopologically(snapshot.nodes);
  return snapshot;
}

bool keepsShape(const CUDA_MEMSET_NODE_PARAMS_v2& fill, const CUDA_MEMSET_NODE_PARAMS_v2& other) {
  return fill.height == other.height &&
         (fill.height == 1 || (fill.width == other.width && fill.pitch == other.pitch &&
                               fill.elementSize == other.elementSize));
}

bool keepsArrays(const CUDA_MEMCPY3D& copy, const CUDA_MEMCPY3D& other) {
  const auto alike = [](CUmemorytype one, CUmemorytype two) {
    return (one == CU_MEMORYTYPE_ARRAY) == (two == CU_MEMORYTYPE_ARRAY);
  };
  return alike(copy.srcMemoryType, other.srcMemoryType) &&
         alike(copy.dstMemoryType, other.dstMemoryType);
}

bool keepsTypes(const CUDA_BATCH_MEM_OP_NODE_PARAMS& batch,
                const CUDA_BATCH_MEM_OP_NODE_PARAMS& other) {
  constexpr auto kType = &CUstreamBatchMemOpParams::operation;
  return std::ranges::equal(std::span(batch.paramArray, batch.count),
                            std::span(other.paramArray, other.count), {}, kType, kType);
}

bool parametersMayChange(const CUgraphNodeParams& from, const CUgraphNodeParams& to) {
  switch (from.type) {
    case CU_GRAPH_NODE_TYPE_MEMSET:
      return keepsShape(from.memset, to.memset);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      return keepsArrays(from.memcpy.copyParams, to.memcpy.copyParams);
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
      return keepsTypes(from.memOp, to.memOp);
    case CU_GRAPH_NODE_TYPE_CONDITIONAL:
      return from.conditional.type == to.conditional.type;
    default:
      return true;
  }
}

/// The nodes that nothing follows, in the order of their creation.
std::vector<size_t> exitsOf(const Snapshot& snapshot) {
  std::vector<bool> isFollowed(snapshot.nodes.size());
  for (const Node& node : snapshot.nodes) {
    for (const size_t earlier : node.after) isFollowed[earlier] = true;
  }
  std::vector<size_t> exits;
  for (size_t node = 0; node < isFollowed.size(); ++node) {
    if (!isFollowed[node]) exits.push_back(node);
  }
  return exits;
}

/// Finds the node of `changed` for each of `snapshot`. As the reference has it, the exits pair in
/// their order, and so do the dependencies of two paired nodes.
Verdict pairNodes(const Snapshot& snapshot, const Snapshot& changed,
                  std::vector<const Node*>& partners) {
  constexpr auto kMismatch = CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
  if (changed.nodes.size() != snapshot.nodes.size()) return {.result = kMismatch};
  partners.assign(snapshot.nodes.size(), nullptr);
  std::vector<bool> isTaken(changed.nodes.size());
  const auto pair = [&](size_t ours, size_t theirs) {
    if (partners[ours] != nullptr) return partners[ours] == &changed.nodes[theirs];
    if (isTaken[theirs]) return false;
    partners[ours] = &changed.nodes[theirs];
    isTaken[theirs] = true;
    return true;
  };
  const std::vector<size_t> ourExits = exitsOf(snapshot);
  const std::vector<size_t> theirExits = exitsOf(changed);
  if (ourExits.size() != theirExits.size())
    return {kMismatch, changed.nodes[theirExits.back()].handle, nullptr};
  for (size_t index = 0; index < ourExits.size(); ++index) pair(ourExits[index], theirExits[index]);

  // Backwards, so that a node has been paired through one that follows it.
  for (auto ours = snapshot.order.rbegin(); ours != snapshot.order.rend(); ++ours) {
    const std::vector<size_t>& after = snapshot.nodes[*ours].after;
    const Node& partner = *partners[*ours];
    if (partner.after.size() != after.size()) return {kMismatch, partner.handle, nullptr};
    for (size_t edge = 0; edge < after.size(); ++edge) {
      if (!pair(after[edge], partner.after[edge]))
        return {kMismatch, partner.handle, changed.nodes[partner.after[edge]].handle};
    }
  }
  return {};
}

Verdict overwrite(Node& node, const Node& partner);

/// Leaves `snapshot` half changed if it fails.
Verdict overwrite(Snapshot& snapshot, const Snapshot& changed) {
  std::vector<const Node*> partners;
  Verdict verdict = pairNodes(snapshot, changed, partners);
  for (size_t index = 0; verdict.result == CU_GRAPH_EXEC_UPDATE_SUCCESS && index < partners.size();
       ++index) {
    verdict = overwrite(snapshot.nodes[index], *partners[index]);
  }
  snapshot.resources = changed.resources;
  return verdict;
}

Verdict overwrite(Node& node, const Node& partner) {
  const CUgraphExecUpdateResult result = judgeUpdate(node.operation, partner.operation);
  if (result != CU_GRAPH_EXEC_UPDATE_SUCCESS) return {result, partner.handle, nullptr};
  if (node.bodies.size() != partner.bodies.size())
    return {CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED, partner.handle, nullptr};
  node.operation = partner.operation;
  for (size_t body = 0; body < node.bodies.size(); ++body) {
    const Verdict verdict = overwrite(node.bodies[body], partner.bodies[body]);
    if (verdict.result != CU_GRAPH_EXEC_UPDATE_SUCCESS) return verdict;
  }
  return {};
}

}  // namespace

Snapshot snapshotOf(const Graph& graph) { return snapshotOf(graph, /*isConditional=*/false); }

CUgraphExecUpdateResult judgeUpdate(const Operation& operation, const Operation& replacement) {
  if (operation.type() != replacement.type()) return CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED;
  if (isCooperative(operation.attributes) != isCooperative(replacement.attributes))
    return CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED;
  return parametersMayChange(operation.parameters, replacement.parameters)
             ? CU_GRAPH_EXEC_UPDATE_SUCCESS
             : CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED;
}

CUgraphExecUpdateResultInfo update(Snapshot& snapshot, const Snapshot& changed) {
  Snapshot trial = snapshot;
  const Verdict verdict = overwrite(trial, changed);
  // In place, since an executable points at the nodes.
  return verdict.result == CU_GRAPH_EXEC_UPDATE_SUCCESS ? overwrite(snapshot, changed) : verdict;
}

}  // namespace lockstep::driver
