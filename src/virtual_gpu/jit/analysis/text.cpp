#include "virtual_gpu/jit/analysis/text.h"

#include <fmt/format.h>

namespace lockstep::jit {
namespace {

std::string_view nameOf(Op op) {
  constexpr std::array<std::string_view, 6> kOwnNames{"phi",      "result",      "undefined",
                                                      "argument", "start_lanes", "branch_lanes"};
  return op < Op::Phi ? ir::infoOf(static_cast<ir::Opcode>(op)).text
                      : kOwnNames.at(static_cast<size_t>(op) - static_cast<size_t>(Op::Phi));
}

std::string asOperand(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  if (node.op == Op::Constant) return fmt::format("{:#x}", node.immediate);
  return isLeaf(node.op) ? fmt::format("{}({})", nameOf(node.op), node.immediate)
                         : fmt::format("%{}", id);
}

std::string lineOf(const Graph& graph, NodeId id, const Pattern& pattern) {
  const Node& node = graph[id];
  std::string line = fmt::format("  %{} = {}.b{}", id, nameOf(node.op), ir::bitWidth(node.type));
  for (const NodeId operand : node.operands) line += ' ' + asOperand(graph, operand);
  if (pattern.isVarying()) return line + " ; varies\n";
  return fmt::format("{} ; runs of {}, step {}\n", line, pattern.run, pattern.offset(1));
}

}  // namespace

std::string toText(const Graph& graph, const Analysis& analysis) {
  std::string text;
  for (BlockId at = 0; at < graph.blocks.size(); ++at) {
    const Block& block = graph.blocks[at];
    text += fmt::format("block {} -> {}\n", at, fmt::join(block.successors, " "));
    for (const NodeId id : block.phis) text += lineOf(graph, id, analysis[id]);
    for (const NodeId id : block.body) text += lineOf(graph, id, analysis[id]);
  }
  return text;
}

}  // namespace lockstep::jit
