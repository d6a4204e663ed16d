#include "jit/analysis/pattern.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "support/bits.h"

namespace lockstep::jit {
namespace {

using ir::Special;

/// The same value, seen in shorter runs.
Pattern inRunsOf(unsigned run, Type type, Pattern pattern) {
  if (run < pattern.run && (pattern.stride != 0 || !pattern.wraps.empty())) {
    const uint64_t step = static_cast<uint64_t>(pattern.stride) * run;
    const uint64_t last = step * (pattern.run / run - 1);
    const bool isField = std::has_single_bit(step) && std::bit_width(step) < 24;
    const Bounds offsets = isField ? Bounds::exactly(last) : Bounds::exactly(step).widened(type);
    pattern.start = pattern.wraps.empty() ? boundsOfSum(type, pattern.start, offsets) : pattern.all;
  }
  pattern.run = run;
  return pattern;
}

/// The number of lanes over which the lane index shows as a field of bits that is clear in the
/// first lane, so that nothing carries out of it. 1 if it does not.
unsigned fieldRun(Type type, const Pattern& pattern) {
  const auto stride = static_cast<uint64_t>(pattern.stride);
  if (pattern.isVarying() || !pattern.wraps.empty() || !std::has_single_bit(stride)) return 1;
  const uint64_t field = stride * (pattern.run - 1);
  const bool fits =
      unsigned(std::bit_width(stride) + std::bit_width(pattern.run)) <= ir::bitWidth(type);
  return fits && (pattern.start.bits & field) == 0 ? pattern.run : 1;
}

class PatternFinder {
 public:
  PatternFinder(const Graph& graph, NodeId id, const std::vector<Pattern>& patterns)
      : graph_(graph), id_(id), node_(graph[id]), patterns_(patterns) {}

  Pattern find() const {
    if (isLaneWise(node_.op)) return ofLaneWise();
    const Bounds anything = Bounds::anything(node_.type);
    switch (node_.op) {
      case Op::Constant:
      case Op::Undefined:
        return uniform(Bounds::exactly(node_.op == Op::Constant ? node_.immediate : 0));
      case Op::Special:
        return ofSpecial(static_cast<Special>(node_.immediate));
      case Op::Result:
        return ofResult(graph_[node_.operands[0]]);
      case Op::Permute:
        return isUniform(operand(0)) || isUniform(operand(1)) ? uniform(anything)
                                                              : Pattern::varying(anything);
      case Op::LaneBit:
      case Op::PermuteTo:
      case Op::Match:
      case Op::Reduce:
        return Pattern::varying(anything);
      default:
        return uniform(anything);
    }
  }

 private:
  /// A run and a stride, before the bounds are known.
  struct Line {
    unsigned run = 1;
    uint64_t stride = 0;
    std::vector<Wrap> wraps{};
  };

  const Pattern& operand(size_t index) const { return patterns_[node_.operands[index]]; }

  Pattern uniform(Bounds bounds) const { return {graph_.lanes(), 0, {}, bounds, bounds}; }

  bool isUniform(const Pattern& pattern) const {
    return pattern.isConstantInRuns() && pattern.run == graph_.lanes();
  }

  bool isLongEnough(unsigned run) const { return run * kMaxRuns >= graph_.lanes(); }

  Pattern ofSpecial(Special which) const {
    const unsigned lanes = graph_.lanes();
    if (which == Special::Lane) return {lanes, 1, {}, Bounds::upTo(lanes - 1), {}};
    if (which == Special::Wave) return uniform(Bounds::upTo(graph_.waveCount() - 1));
    if (which > Special::ThreadZ) return uniform(Bounds::anything(node_.type));

    // Lanes past the block's last thread count on along the last axis in use.
    const Dim3 block = graph_.specialisation.block;
    const unsigned axis = node_.immediate - static_cast<unsigned>(Special::ThreadX);
    const uint64_t step = axis == 0 ? 1 : axis == 1 ? block.x : block.x * block.y;
    const bool isLast = step * block[axis] == block.volume();
    const Bounds all =
        Bounds::upTo(isLast ? (graph_.waveCount() * lanes - 1) / step : block[axis] - 1);
    const unsigned run = std::gcd<uint64_t>(lanes, axis != 0 ? step : isLast ? lanes : block.x);
    if (!isLongEnough(run)) return Pattern::varying(all);
    if (axis != 0) return {run, 0, {}, all, all};
    return {run, 1, {}, all, {all.bits & ~uint64_t{run - 1}, all.max + 1 - run}};
  }

  Pattern ofResult(const Node& source) const {
    const ir::Access& access = source.access;
    Bounds bounds = Bounds::anything(node_.type);
    if (source.op == Op::Barrier || (source.op == Op::Meet && node_.immediate == 0)) {
      return uniform(bounds);
    }
    if (source.op != Op::Load) return Pattern::varying(bounds);
    if (access.elementBytes < 4 && !access.signExtend) {
      bounds = Bounds::exactly(lowBits(8 * access.elementBytes));
    }
    if (access.perWave) return uniform(bounds);
    // In local memory each lane has its own data, and a generic address may lie there.
    const Pattern& address = patterns_[source.operands[0]];
    const bool isPrivate = access.space == ir::Space::Local || access.space == ir::Space::Generic;
    if (isPrivate || !address.isConstantInRuns()) return Pattern::varying(bounds);
    return {address.run, 0, {}, bounds, bounds};
  }

  Pattern ofLaneWise() const {
    std::vector<Bounds> bounds;
    for (const NodeId input : node_.operands) bounds.push_back(patterns_[input].all);
    const Bounds all = boundsOf(graph_, node_, bounds);
    const Line line = findLine();
    if (!isLongEnough(line.run) || line.wraps.size() > kMaxWraps) return Pattern::varying(all);

    for (size_t at = 0; at < bounds.size(); ++at) {
      bounds[at] = inRunsOf(line.run, graph_[node_.operands[at]].type, operand(at)).start;
    }
    return {line.run, signExtend(line.stride, ir::bitWidth(node_.type)), line.wraps, all,
            boundsOf(graph_, node_, bounds)};
  }

  Line findLine() const {
    unsigned run = graph_.lanes();
    bool constantInRuns = true;
    for (const NodeId input : node_.operands) {
      run = std::min(run, patterns_[input].run);
      constantInRuns &= patterns_[input].isConstantInRuns();
    }
    if (run == 1 || constantInRuns) return {run};

    const Pattern& a = operand(0);
    const auto stride = static_cast<uint64_t>(a.stride);
    const std::optional<uint64_t> right = graph_.constant(node_.operands.back());
    const unsigned amount = right.value_or(0) % ir::bitWidth(node_.type);
    switch (node_.op) {
      case Op::Add:
        return sum(run, 1);
      case Op::Sub:
        return sum(run, -uint64_t{1});
      case Op::Or:
      case Op::Xor:
        return (a.all.bits & operand(1).all.bits) == 0 ? sum(run, 1) : Line{};
      case Op::Not:
        return scaled(-uint64_t{1});
      case Op::Mul:
        return right ? scaled(*right) : Line{};
      case Op::Shl:
        return right ? scaled(uint64_t{1} << amount) : Line{};
      case Op::ShrS:
      case Op::ShrU:
        return right ? shiftedRight(amount) : Line{};
      case Op::And:
        return right ? masked(*right) : Line{};
      case Op::Truncate:
        return {run, stride};
      case Op::SignExtend:
      case Op::ZeroExtend:
        return extended();
      case Op::LtS:
      case Op::LtU:
        return compared(run);
      case Op::Select:
        return selected(run);
      default:
        return {};
    }
  }

  Line sum(unsigned run, uint64_t factor) const {
    Line line{run, operand(0).stride + factor * operand(1).stride, operand(0).wraps};
    for (const Wrap& wrap : operand(1).wraps) {
      line.wraps.push_back({wrap.extension, wrap.scale * factor});
    }
    return line;
  }

  Line scaled(uint64_t factor) const {
    Line line{operand(0).run, operand(0).stride * factor, operand(0).wraps};
    for (Wrap& wrap : line.wraps) wrap.scale *= factor;
    return line;
  }

  Line shiftedRight(unsigned amount) const {
    const unsigned run = fieldRun(node_.type, operand(0));
    if (run == 1) return {};
    const auto stride = static_cast<uint64_t>(operand(0).stride);
    if (stride >> amount != 0) return {run, stride >> amount};
    return {static_cast<unsigned>(std::min<uint64_t>(run, (uint64_t{1} << amount) / stride))};
  }

  Line masked(uint64_t mask) const {
    const Pattern& a = operand(0);
    if ((a.all.bits & ~mask) == 0 && a.wraps.empty()) return scaled(1);
    const unsigned run = fieldRun(node_.type, a);
    if (run == 1) return {};
    const auto stride = static_cast<uint64_t>(a.stride);
    const uint64_t field = mask / stride;
    const bool keeps = (field & 1) != 0;
    const int alike = keeps ? std::countr_one(field) : std::countr_zero(field);
    return {std::min(run, 1U << std::min(alike, 6)), keeps ? stride : 0};
  }

  Line extended() const {
    const Pattern& a = operand(0);
    Line line = scaled(1);
    const bool isSmall = a.all.max >> 31 == 0 && a.stride > -(1 << 24) && a.stride < (1 << 24);
    if (!isSmall && fieldRun(Type::B32, a) == 1) line.wraps = {{id_}};
    return line;
  }

  /// A run lies on one side of a limit that is a multiple of its length.
  Line compared(unsigned run) const {
    const Type type = graph_[node_.operands[0]].type;
    if (!operand(1).isConstantInRuns() || fieldRun(type, operand(0)) == 1) return {};
    const uint64_t stride = operand(0).stride;
    while (run > 1 && (operand(1).all.bits & (stride * run - 1)) != 0) run /= 2;
    return {run};
  }

  Line selected(unsigned run) const {
    const Pattern either = eitherOf(node_.type, operand(1), operand(2));
    if (!operand(0).isConstantInRuns() || either.isVarying()) return {};
    return {run, static_cast<uint64_t>(either.stride), either.wraps};
  }

  const Graph& graph_;
  NodeId id_;
  const Node& node_;
  const std::vector<Pattern>& patterns_;
};

}  // namespace

Pattern patternOf(const Graph& graph, NodeId id, const std::vector<Pattern>& patterns) {
  return PatternFinder(graph, id, patterns).find();
}

Pattern eitherOf(Type type, const Pattern& a, const Pattern& b) {
  const unsigned run = std::min(a.run, b.run);
  if (run == 1 || a.stride != b.stride || a.wraps != b.wraps)
    return Pattern::varying(a.all | b.all);
  return {run, a.stride, a.wraps, a.all | b.all,
          inRunsOf(run, type, a).start | inRunsOf(run, type, b).start};
}

}  // namespace lockstep::jit
