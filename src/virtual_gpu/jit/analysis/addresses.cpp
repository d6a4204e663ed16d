#include "virtual_gpu/jit/analysis/addresses.h"

#include <algorithm>

#include "support/bits.h"

namespace lockstep::jit {
namespace {

bool advancesWithin(const Graph& graph, NodeId id, unsigned depth) {
  const Node& node = graph[id];
  if (node.op == Op::Phi && graph.blocks[node.block].latch != kNone) {
    const auto [base, step] = baseAndOffset(graph, node.operands[1]);
    return base == id && step > 0;
  }
  const bool isLinear = node.op == Op::Add || node.op == Op::Shl || node.op == Op::SignExtend ||
                        node.op == Op::ZeroExtend;
  return isLinear && depth > 0 && std::ranges::any_of(node.operands, [&](NodeId operand) {
           return advancesWithin(graph, operand, depth - 1);
         });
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
  constexpr unsigned kMaxDepth = 6;
  return advancesWithin(graph, id, kMaxDepth);
}

}  // namespace lockstep::jit
