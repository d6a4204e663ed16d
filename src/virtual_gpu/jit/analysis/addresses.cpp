#include "virtual_gpu/jit/analysis/addresses.h"

#include <algorithm>

#include "support/bits.h"

namespace lockstep::jit {
namespace {

constexpr unsigned kMaxDepth = 6;

bool isLinear(Op op) {
  return op == Op::Add || op == Op::Shl || op == Op::SignExtend || op == Op::ZeroExtend;
}

bool advancesWithin(const Graph& graph, NodeId id, unsigned depth) {
  const Node& node = graph[id];
  if (node.op == Op::Phi && graph.blocks[node.block].latch != kNone) {
    const auto [base, step] = baseAndOffset(graph, node.operands[1]);
    return base == id && step > 0;
  }
  return isLinear(node.op) && depth > 0 && std::ranges::any_of(node.operands, [&](NodeId operand) {
           return advancesWithin(graph, operand, depth - 1);
         });
}

bool dependsOnGridSize(const Graph& graph, NodeId id, unsigned depth) {
  const Node& node = graph[id];
  if (node.op == Op::Special)
    return node.immediate == static_cast<uint64_t>(ir::Special::GridSizeX);
  return isLaneWise(node.op) && depth > 0 &&
         std::ranges::any_of(node.operands, [&](NodeId operand) {
           return dependsOnGridSize(graph, operand, depth - 1);
         });
}

/// `least` is the step that `id` must take.
bool leapsWithin(const Graph& graph, NodeId id, int64_t least, unsigned depth) {
  const Node& node = graph[id];
  if (node.op == Op::Phi && graph.blocks[node.block].latch != kNone) {
    const auto [base, step] = baseAndOffset(graph, node.operands[1]);
    return base == id ? step >= least : dependsOnGridSize(graph, node.operands[1], kMaxDepth);
  }
  if (!isLinear(node.op) || depth == 0) return false;
  if (node.op == Op::Shl) least >>= graph.constant(node.operands[1]).value_or(0) % 32;
  return std::ranges::any_of(
      node.operands, [&](NodeId operand) { return leapsWithin(graph, operand, least, depth - 1); });
}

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

bool advancesSteadily(const Graph& graph, NodeId id) {
  return advancesWithin(graph, id, kMaxDepth);
}

bool leapsOverOtherWaves(const Graph& graph, NodeId address, unsigned bytesPerLane) {
  return leapsWithin(graph, address, graph.specialisation.block.volume() * bytesPerLane, kMaxDepth);
}

}  // namespace lockstep::jit
