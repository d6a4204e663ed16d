#include "virtual_gpu/jit/analysis/wave_width.h"

#include <algorithm>

#include "virtual_gpu/engine/barriers.h"
#include "virtual_gpu/jit/analysis/addresses.h"

namespace lockstep::jit {
namespace {

bool isSpecial(const Node& node, ir::Special which) {
  return node.op == Op::Special && node.immediate == static_cast<uint64_t>(which);
}

/// The order of such updates shows neither in memory nor in a result.
bool commutes(const Node& atomic) {
  return !ir::isFloat(atomic.access.number) && atomic.access.atomic < ir::AtomicKind::Exchange &&
         atomic.results[0] == kNone;
}

bool ignoresWaves(const Graph& graph, const Node& node) {
  const auto namesWave = [&](NodeId id) {
    return isSpecial(graph[id], ir::Special::Lane) || isSpecial(graph[id], ir::Special::Wave);
  };
  if (std::ranges::any_of(node.operands, namesWave)) return false;
  switch (node.op) {
    case Op::Load:
    case Op::Store:
      return node.access.order == ir::Order::Plain;
    case Op::Atomic:
      return commutes(node);
    case Op::Barrier:
      return graph.isPlainBarrier(node);
    case Op::Trap:
      return !handsOver(node);
    case Op::Service:
      return node.immediate == static_cast<uint64_t>(ir::Service::AssertFailed);
    case Op::Phi:
    case Op::Result:
    case Op::BranchLanes:
    case Op::Jump:
    case Op::Branch:
    case Op::Exit:
      return true;
    default:
      return isLaneWise(node.op);
  }
}

bool ignoresWaves(const Graph& graph) {
  const auto holds = [&](NodeId id) { return ignoresWaves(graph, graph[id]); };
  return !graph.byMask() && std::ranges::all_of(graph.blocks, [&](const Block& block) {
    return std::ranges::all_of(block.phis, holds) && std::ranges::all_of(block.body, holds);
  });
}

/// The most bytes per lane that are live at once, taking a value as live from its definition to its
/// last use, or to the end of the loop that this use lies in.
unsigned peakLiveBytes(const Graph& graph, const Analysis& analysis) {
  std::vector<size_t> first(graph.nodes.size());
  std::vector<size_t> blockEnd;
  size_t count = 0;
  for (const Block& block : graph.blocks) {
    for (const NodeId id : block.phis) first[id] = count;
    for (const NodeId id : block.body) first[id] = ++count;
    blockEnd.push_back(++count);
  }
  std::vector<size_t> last = first;
  const auto use = [&](NodeId id, BlockId block, size_t position) {
    if (graph.blocks[block].isDoomed) return;
    const BlockId loop = graph.blocks[block].loop;
    const bool comesFromOutside = loop != kNone && graph[id].block < loop;
    last[id] = std::max(last[id], comesFromOutside ? blockEnd[graph.blocks[loop].latch] : position);
  };
  for (BlockId at = 0; at < graph.blocks.size(); ++at) {
    const Block& block = graph.blocks[at];
    for (const NodeId id : block.body) {
      for (const NodeId operand : graph[id].operands) use(operand, at, first[id]);
    }
    for (const NodeId phi : block.phis) {
      for (size_t edge = 0; edge < block.predecessors.size(); ++edge) {
        const BlockId from = block.predecessors[edge];
        use(graph[phi].operands[edge], from, blockEnd[from]);
      }
    }
  }
  std::vector<int> change(count + 1);
  for (NodeId id = 0; id < graph.nodes.size(); ++id) {
    if (isLeaf(graph[id].op) || !analysis[id].isVarying() || graph.blocks[graph[id].block].isDoomed)
      continue;
    const int bytes = ir::bitWidth(graph[id].type) / 8;
    change[first[id]] += bytes;
    change[last[id]] -= bytes;
  }
  int live = 0;
  int peak = 0;
  for (const int bytes : change) peak = std::max(peak, live += bytes);
  return peak;
}

}  // namespace

unsigned chooseWaveWidth(const Graph& graph, const Analysis& analysis, unsigned registerBytes) {
  if (!ignoresWaves(graph) || analysis.maySplit) return graph.lanes();
  const Dim3 block = graph.specialisation.block;

  bool hasBarrier = false;
  bool scatters = false;
  bool streamsByLane = false;
  for (const Block& each : graph.blocks) {
    for (const NodeId id : each.body) {
      const Node& node = graph[id];
      hasBarrier |= node.op == Op::Barrier;
      if ((node.op != Op::Load && node.op != Op::Store) || each.isDoomed ||
          !analysis[node.operands[0]].isVarying())
        continue;
      scatters = true;
      streamsByLane |=
          node.access.space == ir::Space::Global && advancesSteadily(graph, node.operands[0]);
    }
  }
  // Rows of a matrix often share one set of the cache, which has few ways.
  const unsigned liveBytes = peakLiveBytes(graph, analysis);
  // Narrow waves then spill less, and take less time to compile.
  constexpr unsigned kManyLiveBytes = 64;
  const bool spills = liveBytes > kManyLiveBytes && !hasBarrier;
  if ((streamsByLane || spills) && block.volume() <= 16 * engine::Barriers::kMaxWaves) return 16;
  // More rows than runs would turn regular accesses into gathers.
  const bool keepsPatterns =
      block.x % (64 / kMaxRuns) == 0 && (block.x % 64 == 0 || 64 % block.x == 0);
  const bool fits = block.volume() % 64 == 0 && liveBytes * 64 <= registerBytes;
  // Wide waves take up to three times as long to compile.
  constexpr size_t kMostNodes = 600;
  return keepsPatterns && fits && !scatters && graph.size() <= kMostNodes ? 64 : graph.lanes();
}

}  // namespace lockstep::jit
