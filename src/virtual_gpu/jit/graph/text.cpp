#include "virtual_gpu/jit/graph/text.h"

#include <fmt/format.h>

namespace lockstep::jit {

std::string_view nameOf(Op op) {
  constexpr std::array<std::string_view, 8> kOwnNames{
      "phi", "result", "undefined", "argument", "start_lanes", "branch_lanes", "incoming", "merge"};
  return op < Op::Phi ? ir::infoOf(static_cast<ir::Opcode>(op)).text
                      : kOwnNames.at(static_cast<size_t>(op) - static_cast<size_t>(Op::Phi));
}

std::string toText(const Graph& graph, const std::function<std::string(NodeId)>& comment) {
  std::vector<uint32_t> numbers(graph.nodes.size());
  uint32_t count = 0;
  for (const Block& block : graph.blocks) {
    for (const NodeId id : block.phis) numbers[id] = count++;
    for (const NodeId id : block.body) numbers[id] = count++;
  }
  const auto asOperand = [&](NodeId id) {
    const Node& node = graph[id];
    if (node.op == Op::Constant) return fmt::format("{:#x}", node.immediate);
    return isLeaf(node.op) ? fmt::format("{}({})", nameOf(node.op), node.immediate)
                           : fmt::format("%{}", numbers[id]);
  };
  const auto lineOf = [&](NodeId id) {
    const Node& node = graph[id];
    std::string line =
        fmt::format("  %{} = {}.b{}", numbers[id], nameOf(node.op), ir::bitWidth(node.type));
    for (const NodeId operand : node.operands) line += ' ' + asOperand(operand);
    return line + (comment ? " ; " + comment(id) : "") + '\n';
  };
  std::string text;
  for (BlockId at = 0; at < graph.blocks.size(); ++at) {
    const Block& block = graph.blocks[at];
    text += fmt::format("block {} -> {}\n", at, fmt::join(block.successors, " "));
    for (const NodeId id : block.phis) text += lineOf(id);
    for (const NodeId id : block.body) text += lineOf(id);
  }
  return text;
}

}  // namespace lockstep::jit
