// Blocks are visited in order. A loop starts from the hopeful guess that its phis keep the patterns
// they enter with, and is visited again until its latch brings nothing new.
#include "virtual_gpu/jit/analysis/analysis.h"

#include <algorithm>
#include <iterator>
#include <unordered_map>
#include "support/error.h"
#include "virtual_gpu/jit/graph/text.h"

namespace lockstep::jit {
namespace {

class Analyser {
 public:
  explicit Analyser(const Graph& graph) : graph_(graph) {
    result_.patterns.resize(graph.nodes.size());
    result_.blocks.resize(graph.blocks.size());
    result_.lanes = graph.lanes();
    for (NodeId id = 0; id < graph.nodes.size(); ++id) {
      if (isLeaf(graph[id].op)) result_.patterns[id] = patternOf(graph, id, result_.patterns);
    }
  }

  Analysis run() {
    for (BlockId at = 0; at < graph_.blocks.size();) {
      const Block& block = graph_.blocks[at];
      for (const NodeId phi : block.phis) visitPhi(phi);
      for (const NodeId id : block.body)
        result_.patterns[id] = patternOf(graph_, id, result_.patterns);
      const bool moreWait = visitEdges(at);
      const bool isLatch = !block.successors.empty() && block.successors[0] <= at;
      const bool again = isLatch && (closeLoop(block.successors[0]) || moreWait);
      at = again ? block.successors[0] : at + 1;
    }
    findFullBlocks();
    return std::move(result_);
  }

 private:
  bool isUndefined(NodeId id) const { return graph_[id].op == Op::Undefined; }

  /// An undefined input starts its runs at zero. It cannot fall from there and stay in bounds, nor
  /// share a wrap, whose extension it has not seen.
  static Pattern withUndefined(Pattern pattern) {
    const auto falls = [](int64_t offset) { return offset < 0; };
    if (!pattern.wraps.empty() || std::ranges::any_of(pattern.offsets, falls)) {
      return Pattern::varying(pattern.bounds);
    }
    for (const int64_t offset : pattern.offsets) {
      pattern.bounds = pattern.bounds | Bounds::exactly(offset);
    }
    pattern.start = pattern.start | LowBits{pattern.start.count, 0};
    return pattern;
  }

  void visitPhi(NodeId id) {
    const Node& phi = graph_[id];
    Pattern& pattern = result_.patterns[id];
    if (graph_.blocks[phi.block].latch != kNone) {
      // What earlier visits found holds for as long as the loop is entered in the same way.
      const Pattern& entering = result_[phi.operands[0]];
      const auto [known, isNew] = entered_.emplace(id, entering);
      if (isNew || known->second != entering) pattern = known->second = entering;
      return;
    }

    std::optional<Pattern> met;
    for (const NodeId input : phi.operands) {
      if (!isUndefined(input))
        met = met ? eitherOf(phi.type, *met, result_[input]) : result_[input];
    }
    pattern = met.value_or(result_[phi.operands[0]]);
    const bool partlyUndefined =
        std::ranges::any_of(phi.operands, [&](NodeId input) { return isUndefined(input); });
    if (partlyUndefined) pattern = withUndefined(pattern);
    if (result_.blocks[phi.block].gathersLanes) pattern = Pattern::varying(pattern.bounds);
  }

  /// Whether the back edge changes a phi.
  bool closeLoop(BlockId header) {
    bool changed = false;
    std::vector<Pattern> returning;
    for (const NodeId phi : graph_.blocks[header].phis) {
      returning.push_back(result_[graph_[phi].operands[1]]);
    }
    for (size_t at = 0; at < returning.size(); ++at) {
      const NodeId phi = graph_.blocks[header].phis[at];
      const Type type = graph_[phi].type;
      Pattern& pattern = result_.patterns[phi];
      Pattern met = eitherOf(type, pattern, returning[at]);
      if (met == pattern) continue;
      if (met.bounds != pattern.bounds) met.bounds = met.bounds.widened(type);

      pattern = met.isVarying() ? Pattern::varying(met.bounds) : met;
      changed = true;
    }
    return changed;
  }

  /// Whether some block has more lanes waiting than was known.
  bool visitEdges(BlockId at) {
    const Block& block = graph_.blocks[at];
    const BlockSet waiting = result_.blocks[at].waiting;
    for (const BlockId next : block.successors) {
      result_.blocks[next].gathersLanes |= std::ranges::binary_search(waiting, next);
    }
    const auto& next = block.successors;
    bool grew = goOnWith(waiting);
    if (next.size() == 2 && !result_.isUniform(graph_[block.body.back()].operands[0])) {
      return goOnWith(unite(unite(waiting, {next[0]}), {next[1]})) || grew;
    }
    for (const BlockId target : next) grew |= goOnWith(unite(waiting, {target}));
    return grew;
  }

  /// The earliest of the blocks that have lanes runs next, while the others wait.
  bool goOnWith(const BlockSet& occupied) {
    if (occupied.empty()) return false;
    BlockSet& waiting = result_.blocks[occupied[0]].waiting;
    const size_t before = waiting.size();
    waiting = unite(waiting, BlockSet(occupied.begin() + 1, occupied.end()));
    return waiting.size() != before;
  }

  void findFullBlocks() {
    const auto waits = [&](NodeId id) {
      const Op op = graph_[id].op;
      return op == Op::Meet || op == Op::Barrier;
    };
    const auto calls = [&](NodeId id) { return graph_[id].op == Op::Call; };
    // Lanes may wait in a routine's callers, and be lost in its callees.
    BlockId firstLoss = graph_.isRoutine() ? 0 : kNone;
    result_.maySplit = graph_.isRoutine();
    for (BlockId at = 0; at < graph_.blocks.size(); ++at) {
      const Block& block = graph_.blocks[at];
      const bool hasCall = std::ranges::any_of(block.body, calls);
      if (result_.blocks[at].waiting.empty() && !hasCall) continue;
      const bool splits = hasCall || block.closes.polls || std::ranges::any_of(block.body, waits);
      result_.maySplit |= splits;
      if (splits || block.successors.empty()) firstLoss = std::min(firstLoss, outermostHeader(at));
    }
    for (BlockId at = 0; at < graph_.blocks.size(); ++at) {
      result_.blocks[at].hasAllLanes = at < firstLoss && result_.blocks[at].waiting.empty();
    }
  }

  /// The block itself if it is in no loop.
  BlockId outermostHeader(BlockId at) const {
    BlockId outermost = at;
    for (BlockId header = graph_.blocks[at].loop; header != kNone;) {
      outermost = header;
      header = graph_.blocks[graph_.blocks[header].predecessors[0]].loop;
    }
    return outermost;
  }

  const Graph& graph_;
  Analysis result_;
  std::unordered_map<NodeId, Pattern> entered_;
};

}  // namespace

BlockSet unite(const BlockSet& a, const BlockSet& b) {
  BlockSet both;
  std::ranges::set_union(a, b, std::back_inserter(both));
  return both;
}

Analysis analyse(const Graph& graph) { return Analyser(graph).run(); }

std::string toText(const Graph& graph, const Analysis& analysis) {
  return toText(graph, [&](NodeId id) -> std::string {
    const Pattern& pattern = analysis[id];
    return pattern.isVarying() ? "varies"
                               : fmt::format("runs of {}, step {}", pattern.run, pattern.offset(1));
  });
}

}  // namespace lockstep::jit
