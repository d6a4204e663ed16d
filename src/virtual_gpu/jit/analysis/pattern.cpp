#include "virtual_gpu/jit/analysis/pattern.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "support/bits.h"

namespace lockstep::jit {
namespace {

using ir::Special;

Pattern uniform(const Graph& graph, Bounds bounds) {
  return {.run = graph.lanes(), .bounds = bounds};
}

/// The pattern of a value that is known in every lane.
Pattern ofValues(Type type, const std::vector<int64_t>& values) {
  Pattern pattern{.run = static_cast<unsigned>(values.size()),
                  .start = {ir::bitWidth(type), static_cast<uint64_t>(values[0])}};
  for (const int64_t value : values) {
    pattern.offsets.push_back(value - values[0]);
    pattern.bounds = pattern.bounds | Bounds::exactly(value);
  }
  return pattern.inRunsOf(pattern.run, type);
}

/// What the waves have in common. Lanes past the last thread count on along the last axis in use.
Pattern ofThreadIndex(const Graph& graph, uint64_t step, uint64_t extent) {
  const bool isLast = step * extent == graph.specialisation.block.volume();
  std::optional<Pattern> common;
  for (uint64_t wave = 0; wave < graph.waveCount(); ++wave) {
    std::vector<int64_t> values(graph.lanes());
    for (unsigned lane = 0; lane < values.size(); ++lane) {
      const uint64_t index = (wave * graph.lanes() + lane) / step;
      values[lane] = isLast ? index : index % extent;
    }
    const Pattern own = ofValues(Type::B32, values);
    common = common ? eitherOf(Type::B32, *common, own) : own;
  }
  return *common;
}

Pattern ofSpecial(const Graph& graph, const Node& node) {
  const Dim3 block = graph.specialisation.block;
  switch (static_cast<Special>(node.immediate)) {
    case Special::Lane: {
      std::vector<int64_t> lanes(graph.lanes());
      for (unsigned lane = 0; lane < lanes.size(); ++lane) lanes[lane] = lane;
      return ofValues(Type::B32, lanes);
    }
    case Special::ThreadX:
      return ofThreadIndex(graph, 1, block.x);
    case Special::ThreadY:
      return ofThreadIndex(graph, block.x, block.y);
    case Special::ThreadZ:
      return ofThreadIndex(graph, uint64_t{block.x} * block.y, block.z);
    case Special::Wave:
      return uniform(graph, Bounds::upTo(graph.waveCount() - 1));
    default:
      return uniform(graph, Bounds::anything(node.type));
  }
}

Pattern ofIncoming(const Graph& graph, const Node& node) {
  const Stride stride = graph.incoming[node.immediate];
  if (!stride) return Pattern::varying(Bounds::anything(node.type));
  Pattern pattern = uniform(graph, Bounds::anything(node.type));
  for (unsigned lane = 0; lane < graph.lanes() && *stride != 0; ++lane)
    pattern.offsets.push_back(lane * *stride);
  return pattern;
}

Pattern ofResult(const Graph& graph, const Node& node, const std::vector<Pattern>& patterns) {
  const Node& source = graph[node.operands[0]];
  const ir::Access& access = source.access;
  Bounds bounds = Bounds::anything(node.type);
  if (source.op == Op::Barrier || (source.op == Op::Meet && node.immediate == 0)) {
    return uniform(graph, bounds);
  }
  const auto isUniform = [&](NodeId id) { return patterns[id].constantRun() == graph.lanes(); };
  if (source.op == Op::Unit && isTest(access.unit) &&
      std::ranges::all_of(source.operands, isUniform))
    return uniform(graph, bounds);
  if (source.op != Op::Load) return Pattern::varying(bounds);
  if (access.elementBytes < 4 && !access.signExtend) {
    bounds = Bounds::exactly(lowBits(8 * access.elementBytes));
  }
  return {.run = runOfLoad(graph, access, patterns[source.operands[0]]), .bounds = bounds};
}

}  // namespace

LowBits LowBits::operator|(const LowBits& other) const {
  const unsigned common =
      std::min({count, other.count, static_cast<unsigned>(std::countr_zero(value ^ other.value))});
  return {common, value & lowBits(common)};
}

unsigned Pattern::constantRun() const {
  if (!wraps.empty()) return 1;
  unsigned length = run;
  for (unsigned lane = 1; lane < offsets.size(); ++lane) {
    if (offsets[lane] != offsets[lane - 1]) length = std::min(length, lane & -lane);
  }
  return length * kMaxRuns >= offsets.size() ? length : 1;
}

Pattern Pattern::inRunsOf(unsigned length, Type type) const {
  Pattern shorter = *this;
  shorter.run = length;
  for (unsigned lane = 0; lane < offsets.size(); ++lane) {
    const auto first = static_cast<uint64_t>(offsets[lane & -length]);
    shorter.offsets[lane] = signExtend(offsets[lane] - first, ir::bitWidth(type));
    shorter.start = shorter.start | LowBits{start.count, start.value + first};
  }
  if (std::ranges::count(shorter.offsets, 0) == std::ssize(offsets)) shorter.offsets.clear();
  return shorter;
}

Pattern eitherOf(Type type, const Pattern& a, const Pattern& b) {
  const size_t lanes = std::max(a.offsets.size(), b.offsets.size());
  if (a.wraps == b.wraps) {
    for (unsigned run = std::min(a.run, b.run); run > 1 && run * kMaxRuns >= lanes; run /= 2) {
      Pattern either = a.inRunsOf(run, type);
      const Pattern other = b.inRunsOf(run, type);
      if (either.offsets != other.offsets) continue;
      either.bounds = a.bounds | b.bounds;
      either.start = either.start | other.start;
      return either;
    }
  }
  return Pattern::varying(a.bounds | b.bounds);
}

bool hasTidyOffsets(const ir::Access& access, const Pattern& addresses) {
  return std::ranges::all_of(addresses.offsets, [&](int64_t offset) {
    return offset == signExtend(offset, 30) && offset % access.alignment == 0;
  });
}

unsigned runOfLoad(const Graph& graph, const ir::Access& access, const Pattern& addresses) {
  // In local memory each lane has its own data.
  if (graph.mayBeLocal(access.space) || movesAsOne(access) || !hasTidyOffsets(access, addresses))
    return 1;
  return addresses.constantRun();
}

Pattern patternOf(const Graph& graph, NodeId id, const std::vector<Pattern>& patterns) {
  const Node& node = graph[id];
  if (isLaneWise(node.op)) return patternOfLaneWise(graph, id, patterns);
  const Bounds anything = Bounds::anything(node.type);
  const auto isUniform = [&](NodeId operand) {
    return patterns[operand].constantRun() == graph.lanes();
  };
  switch (node.op) {
    case Op::Constant:
    case Op::Undefined: {
      const uint64_t value = node.op == Op::Constant ? node.immediate : 0;
      return {.run = graph.lanes(),
              .bounds = Bounds::exactly(value),
              .start = {ir::bitWidth(node.type), value}};
    }
    case Op::Special:
      return ofSpecial(graph, node);
    case Op::Result:
      return ofResult(graph, node, patterns);
    case Op::Incoming:
      return ofIncoming(graph, node);
    case Op::Permute:
      return std::ranges::any_of(node.operands, isUniform) ? uniform(graph, anything)
                                                           : Pattern::varying(anything);
    case Op::LaneBit:
    case Op::PermuteTo:
    case Op::Match:
    case Op::Reduce:
      return Pattern::varying(anything);
    default:
      return uniform(graph, anything);
  }
}

}  // namespace lockstep::jit
