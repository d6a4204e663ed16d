// A tile of A is usually multiplied with several tiles of B in a row. As one wider product, it is
// stored and unpacked only once.
#include <algorithm>
#include <bit>

#include "ir/matrix.h"
#include "virtual_gpu/engine/matrix/products.h"
#include "virtual_gpu/jit/graph/passes.h"

namespace lockstep::jit {
namespace {

ir::MatrixProduct productOf(const Node& node) {
  return std::bit_cast<ir::MatrixProduct>(node.immediate);
}

bool canFuse(const Graph& graph, const Node& first, const Node& second) {
  ir::MatrixProduct product = productOf(first);
  const unsigned columns = product.n + productOf(second).n;
  product.n = productOf(second).n;
  if (std::bit_cast<uint64_t>(product) != second.immediate ||
      product.fragments != ir::Fragments::Tiles || product.isSparse || product.scales != 0)
    return false;
  product.n = columns;
  const ir::MatrixRegisters registers = registersOf(product, graph.lanes());
  const size_t bytes = registers.operands() * graph.lanes() * ir::bitWidth(product.carrier()) / 8;
  return bytes <= engine::kMostMatrixBytes &&
         std::equal(first.operands.begin(), first.operands.begin() + registers.a,
                    second.operands.begin());
}

/// The second takes over the work of the first.
void fuse(Graph& graph, NodeId firstId, NodeId secondId) {
  const Node& first = graph[firstId];
  Node& second = graph[secondId];
  ir::MatrixProduct product = productOf(first);
  const ir::MatrixRegisters own = registersOf(product, graph.lanes());
  const auto sums = first.operands.begin() + own.firstSum();
  second.operands.insert(
      second.operands.begin() + registersOf(productOf(second), graph.lanes()).firstSum(), sums,
      first.operands.end());
  second.operands.insert(second.operands.begin() + own.a, first.operands.begin() + own.a, sums);
  product.n += productOf(second).n;
  second.immediate = std::bit_cast<uint64_t>(product);
  second.results.insert(second.results.begin(), first.results.begin(), first.results.end());
  for (size_t at = 0; at < second.results.size(); ++at) {
    if (second.results[at] == kNone) continue;
    graph[second.results[at]].operands = {secondId};
    graph[second.results[at]].immediate = at;
  }
}

}  // namespace

void fuseProducts(Graph& graph) {
  for (Block& block : graph.blocks) {
    std::vector<NodeId> body;
    NodeId held = kNone;  // With its results, until something needs them.
    const auto isHeld = [&](NodeId id) {
      return graph[id].op == Op::Result && graph[id].operands[0] == held;
    };
    const auto release = [&] {
      if (held == kNone) return;
      body.push_back(held);
      std::ranges::remove_copy(graph[held].results, std::back_inserter(body), kNone);
      held = kNone;
    };
    for (const NodeId id : block.body) {
      const Node& node = graph[id];
      if (isHeld(id)) continue;
      if (id == block.body.back() || node.op == Op::Barrier ||
          std::ranges::any_of(node.operands, isHeld))
        release();
      if (node.op != Op::MatrixProduct) {
        body.push_back(id);
        continue;
      }
      held != kNone&& canFuse(graph, graph[held], node) ? fuse(graph, held, id) : release();
      held = id;
    }
    block.body = std::move(body);
  }
}

}  // namespace lockstep::jit
