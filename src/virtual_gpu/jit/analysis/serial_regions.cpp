// In a loop such as that over the row of a sparse matrix, each lane walks its own piece of memory
// for its own number of trips. Side by side, lanes pay for gathers and for the longest of them. One
// after another they are plain scalar code. Only a data race could show the difference.
#include "virtual_gpu/jit/analysis/serial_regions.h"

#include <algorithm>
#include <unordered_set>

namespace lockstep::jit {
namespace {

// A gather costs about as much as this many operations do in the active lanes one by one.
constexpr size_t kOperationsPerGather = 16;
// Two loops with no more than this between them are taken together.
constexpr size_t kMaxOperationsBetween = 64;

class RegionFinder {
 public:
  RegionFinder(const Graph& graph, const Analysis& analysis) : graph_(graph), analysis_(analysis) {}

  std::vector<Region> find() const {
    std::vector<Region> regions;
    for (BlockId header = 0; header < graph_.blocks.size(); ++header) {
      const BlockId latch = graph_.blocks[header].latch;
      if (latch == kNone) continue;
      const Region loop{graph_.blocks[header].predecessors[0], latch};
      if (!canSerialise(loop) || !paysOff(loop)) continue;
      if (!joinWithLast(regions, loop)) regions.push_back(loop);
      header = latch;
    }
    return regions;
  }

 private:
  template <class Visit>
  void forEachNode(Region region, Visit visit) const {
    for (BlockId at = region.first; at <= region.last; ++at) {
      for (const NodeId id : graph_.blocks[at].phis) visit(id, graph_[id]);
      for (const NodeId id : graph_.blocks[at].body) visit(id, graph_[id]);
    }
  }

  size_t sizeOf(Region region) const {
    size_t size = 0;
    forEachNode(region, [&](NodeId, const Node& node) { size += isLaneWise(node.op) ? 1 : 0; });
    return size;
  }

  bool canSerialise(Region region) const {
    bool fits = region.first != 0 && graph_.blocks[region.first].latch == kNone;
    forEachNode(region, [&](NodeId, const Node& node) {
      const ir::Access& access = node.access;
      const bool isGlobalStore = node.op == Op::Store && access.space == ir::Space::Global;
      const bool isSimpleLoad = node.op == Op::Load && access.space != ir::Space::Local &&
                                access.space != ir::Space::Generic;
      fits &= ((isGlobalStore || isSimpleLoad) && access.order == ir::Order::Plain) ||
              isLaneWise(node.op) || node.op == Op::Phi || node.op == Op::Result ||
              node.op == Op::BranchLanes || node.op == Op::Jump || node.op == Op::Branch;
    });
    for (BlockId at = region.first + 1; at <= region.last; ++at) {
      for (const BlockId before : graph_.blocks[at].predecessors) fits &= region.contains(before);
      for (const BlockId next : graph_.blocks[at].successors) fits &= next > region.first;
    }
    return fits;
  }

  bool paysOff(Region loop) const {
    size_t gathers = 0;
    bool waitsOnLoads = false;
    std::unordered_set<NodeId> loaded;
    const auto isLoaded = [&](NodeId id) { return loaded.contains(id); };
    // The second round sees what comes back through the phis.
    std::unordered_set<NodeId> carried;
    for (const bool isSecond : {false, true}) {
      forEachNode(loop, [&](NodeId id, const Node& node) {
        const bool fromLoad = std::ranges::any_of(node.operands, isLoaded);
        if (node.op == Op::Load || fromLoad) loaded.insert(id);
        const bool isCarried = std::ranges::any_of(
            node.operands, [&](NodeId input) { return carried.contains(input); });
        if (isCarried || (node.op == Op::Phi && fromLoad)) carried.insert(id);
        if (!isSecond) return;
        gathers +=
            (node.op == Op::Load || node.op == Op::Store) && analysis_[node.operands[0]].isVarying()
                ? 1
                : 0;
        waitsOnLoads |= (node.op == Op::Load && isCarried) ||
                        (node.op == Op::Branch && fromLoad && leaves(node.block, loop));
      });
    }
    // A search waits for each load before the next, and only lanes side by side hide that.
    return hasDivergentExit(loop) && !waitsOnLoads && gathers != 0 &&
           sizeOf(loop) <= gathers * kOperationsPerGather;
  }

  bool leaves(BlockId block, Region loop) const {
    return std::ranges::any_of(graph_.blocks[block].successors,
                               [&](BlockId next) { return next > loop.last; });
  }

  bool hasDivergentExit(Region loop) const {
    for (BlockId at = loop.first + 1; at <= loop.last; ++at) {
      if (leaves(at, loop) &&
          !analysis_.isUniform(graph_[graph_.blocks[at].body.back()].operands[0]))
        return true;
    }
    return false;
  }

  /// Compilers unroll a loop into two, and each serial region costs every lane a hard branch.
  bool joinWithLast(std::vector<Region>& regions, Region loop) const {
    if (regions.empty()) return false;
    Region both{regions.back().first, loop.last};
    while (!graph_.dominates(both.first, loop.first))
      both.first = graph_.blocks[both.first].dominator;
    const bool overlaps = regions.size() > 1 && both.first <= regions[regions.size() - 2].last;
    if (overlaps || !canSerialise(both) ||
        sizeOf(both) > sizeOf(regions.back()) + sizeOf(loop) + kMaxOperationsBetween) {
      return false;
    }
    regions.back() = both;
    return true;
  }

  const Graph& graph_;
  const Analysis& analysis_;
};

}  // namespace

std::vector<Region> findSerialRegions(const Graph& graph, const Analysis& analysis) {
  return graph.byMask() ? std::vector<Region>{} : RegionFinder(graph, analysis).find();
}

}  // namespace lockstep::jit
