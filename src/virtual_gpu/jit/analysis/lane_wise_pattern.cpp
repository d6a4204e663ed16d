// Sums and constant multiples carry offsets along. Bit operations and comparisons need more: the
// low bits of each run's start must be known, and no lane's offset may carry out of them. Then the
// operation can be tried on those bits, lane by lane, since the rest is the same in the whole run.
#include <algorithm>
#include <array>
#include <bit>

#include "support/bits.h"
#include "virtual_gpu/jit/analysis/pattern.h"

namespace lockstep::jit {
namespace {

class PatternFinder {
 public:
  PatternFinder(const Graph& graph, NodeId id, const std::vector<Pattern>& patterns)
      : graph_(graph),
        id_(id),
        node_(graph[id]),
        width_(ir::bitWidth(node_.type)),
        patterns_(patterns),
        run_(graph.lanes()) {
    for (const NodeId input : node_.operands) run_ = std::min(run_, patterns[input].run);
  }

  Pattern find() const {
    std::vector<Bounds> inputs;
    inputs.reserve(node_.operands.size());
    for (const NodeId input : node_.operands) inputs.push_back(patterns_[input].bounds);
    const Bounds bounds = boundsOf(graph_, node_, inputs);
    Pattern pattern = run_ == 1 ? Pattern{} : findOffsets();
    if (pattern.isVarying()) pattern = constantInShorterRuns();
    if (pattern.isVarying() || pattern.wraps.size() > kMaxWraps) return Pattern::varying(bounds);

    pattern.bounds = bounds;
    pattern.start = startIn(pattern.run);
    if (!pattern.wraps.empty()) {
      pattern.start = pattern.start | LowBits{32, pattern.start.value};
    } else if (pattern.start.count < width_) {
      const uint64_t unknown = bounds.bits & ~lowBits(pattern.start.count);
      pattern.start.count = std::min<unsigned>(std::countr_zero(unknown), width_);
    }
    return pattern;
  }

 private:
  const Pattern& operand(size_t index) const { return patterns_[node_.operands[index]]; }
  Type typeOf(size_t index) const { return graph_[node_.operands[index]].type; }

  bool isKnown(size_t index) const {
    return operand(index).start.count == ir::bitWidth(typeOf(index));
  }

  /// Right in the known low bits.
  uint64_t inLane(size_t index, unsigned lane) const {
    return operand(index).start.value + operand(index).offset(lane);
  }

  uint64_t evaluate(const std::array<uint64_t, 3>& inputs) const {
    return ir::evaluate(graph_.pureOperation(node_), graph_.program->nans, inputs[0], inputs[1],
                        inputs[2]);
  }

  template <class Function>
  Pattern tabulate(unsigned run, Function valueIn, std::vector<Wrap> wraps = {}) const {
    Pattern pattern{.run = run, .wraps = std::move(wraps)};
    for (unsigned lane = 0; lane < graph_.lanes(); ++lane) pattern.offsets.push_back(valueIn(lane));
    return pattern.inRunsOf(run, node_.type);
  }

  /// The operation on that many low bits of each operand; a constant shift amount stays whole.
  Pattern tryOnLowBits(unsigned run, unsigned count) const {
    const bool shifts = node_.op == Op::ShrS || node_.op == Op::ShrU;
    return tabulate(run, [&](unsigned lane) {
      std::array<uint64_t, 3> inputs{};
      for (size_t at = 0; at < node_.operands.size(); ++at) {
        const unsigned width = ir::bitWidth(typeOf(at));
        inputs[at] = inLane(at, lane) & lowBits(shifts && at == 1 ? width : std::min(count, width));
      }
      return evaluate(inputs);
    });
  }

  Pattern constantInShorterRuns() const {
    unsigned run = run_;
    for (const NodeId input : node_.operands) run = std::min(run, patterns_[input].constantRun());
    return {.run = run};
  }

  Pattern findOffsets() const {
    bool allKnown = true;
    bool allConstant = true;
    for (size_t at = 0; at < node_.operands.size(); ++at) {
      allKnown &= isKnown(at);
      allConstant &= operand(at).isConstantInRuns();
    }
    if (allConstant) return {.run = run_};
    // The bits of a float NaN are not settled at this point.
    const bool isFloat = node_.op >= Op::FAdd;
    if (allKnown && !isFloat) return tryOnLowBits(run_, 64);

    const std::optional<uint64_t> right = graph_.constant(node_.operands.back());
    switch (node_.op) {
      case Op::Add:
        return sum(1);
      case Op::Sub:
        return sum(-uint64_t{1});
      case Op::Or:
      case Op::Xor:
        return (operand(0).bounds.bits & operand(1).bounds.bits) == 0 ? sum(1) : bitwise();
      case Op::And:
        return masked(right);
      case Op::Not:
        return scaled(-uint64_t{1});
      case Op::Mul:
        return right ? scaled(*right) : Pattern{};
      case Op::Shl:
        return right ? scaled(uint64_t{1} << *right % width_) : Pattern{};
      case Op::ShrS:
      case Op::ShrU:
        return right ? bitwise() : Pattern{};
      case Op::Eq:
      case Op::Ne:
      case Op::LtS:
      case Op::LeS:
      case Op::LtU:
      case Op::LeU:
        return compared();
      case Op::Truncate:
        return tabulate(run_, [&](unsigned lane) { return operand(0).offset(lane); });
      case Op::SignExtend:
      case Op::ZeroExtend:
        return extended();
      case Op::Select:
        return selected();
      default:
        return {};
    }
  }

  Pattern sum(uint64_t factor) const {
    std::vector<Wrap> wraps = operand(0).wraps;
    for (const Wrap& wrap : operand(1).wraps)
      wraps.push_back({wrap.extension, wrap.scale * factor});
    return tabulate(
        run_,
        [&](unsigned lane) { return operand(0).offset(lane) + factor * operand(1).offset(lane); },
        wraps);
  }

  Pattern scaled(uint64_t factor) const {
    std::vector<Wrap> wraps = operand(0).wraps;
    for (Wrap& wrap : wraps) wrap.scale *= factor;
    return tabulate(run_, [&](unsigned lane) { return factor * operand(0).offset(lane); }, wraps);
  }

  /// How many low bits all operands have known, short of the sign bit.
  unsigned knownBits() const {
    unsigned count = ir::bitWidth(typeOf(0)) - 1;
    for (const NodeId input : node_.operands) {
      count = patterns_[input].wraps.empty() ? std::min(count, patterns_[input].start.count) : 0;
    }
    return count;
  }

  /// The longest runs in which no operand changes above its `count` low bits.
  unsigned runWithoutCarry(unsigned count) const {
    unsigned run = run_;
    for (size_t at = 0; at < node_.operands.size(); ++at) {
      Pattern high{.run = run_, .wraps = operand(at).wraps};
      for (unsigned lane = 0; lane < graph_.lanes(); ++lane) {
        high.offsets.push_back((inLane(at, lane) & lowBits(ir::bitWidth(typeOf(at)))) >> count);
      }
      run = std::min(run, high.constantRun());
    }
    return run;
  }

  Pattern bitwise() const {
    const unsigned run = runWithoutCarry(knownBits());
    return run == 1 ? Pattern{} : tryOnLowBits(run, knownBits());
  }

  Pattern masked(std::optional<uint64_t> mask) const {
    const uint64_t bits = operand(0).bounds.bits;
    if (mask && (bits & ~*mask) == 0 && operand(0).wraps.empty()) return scaled(1);
    const bool dropsCarries = (bits & operand(1).bounds.bits) >> knownBits() == 0;
    return dropsCarries ? tryOnLowBits(run_, knownBits()) : bitwise();
  }

  /// The low bits decide only where the rest is equal, so they must decide the same for a run.
  Pattern compared() const {
    const Pattern low = bitwise();
    return {.run = low.isVarying() ? 1 : low.constantRun()};
  }

  Pattern extended() const {
    Pattern pattern = scaled(1);
    const bool isSmall = operand(0).bounds.max >> 31 == 0;
    if (!isSmall && runWithoutCarry(knownBits()) != run_) pattern.wraps = {{id_}};
    return pattern;
  }

  Pattern selected() const {
    const Pattern either = eitherOf(node_.type, operand(1), operand(2));
    const unsigned run = std::min(either.run, operand(0).constantRun());
    return run == 1 ? Pattern{} : either.inRunsOf(run, node_.type);
  }

  LowBits startIn(unsigned run) const {
    std::array<LowBits, 3> starts{};
    std::array<uint64_t, 3> values{};
    bool allKnown = node_.op < Op::FAdd;
    for (size_t at = 0; at < node_.operands.size(); ++at) {
      starts[at] = operand(at).inRunsOf(run, typeOf(at)).start;
      values[at] = starts[at].value;
      allKnown &= starts[at].count == ir::bitWidth(typeOf(at));
    }
    if (node_.op == Op::Select && !allKnown) return starts[1] | starts[2];
    const unsigned count =
        allKnown ? width_ : std::min(width_, knownResultBits(starts[0], starts[1]));
    if (count == 0) return {};
    return {count, evaluate(values) & lowBits(count)};
  }

  unsigned knownResultBits(LowBits a, LowBits b) const {
    const auto zeros = [](LowBits bits) {
      return std::min<unsigned>(bits.count, std::countr_zero(bits.value));
    };
    const std::optional<uint64_t> right = graph_.constant(node_.operands.back());
    const unsigned amount = right.value_or(0) % width_;
    switch (node_.op) {
      case Op::Add:
      case Op::Sub:
      case Op::Or:
      case Op::Xor:
        return std::min(a.count, b.count);
      case Op::And:
        return std::max({std::min(a.count, b.count), zeros(a), zeros(b)});
      case Op::Mul:
        return std::min(a.count + zeros(b), b.count + zeros(a));
      case Op::Shl:
        return right ? a.count + amount : zeros(a);
      case Op::ShrS:
      case Op::ShrU:
        return right && a.count > amount ? a.count - amount : 0;
      case Op::Not:
      case Op::Truncate:
      case Op::SignExtend:
      case Op::ZeroExtend:
        return a.count;
      default:
        return 0;
    }
  }

  const Graph& graph_;
  NodeId id_;
  const Node& node_;
  unsigned width_;
  const std::vector<Pattern>& patterns_;
  unsigned run_;  ///< The shortest among the operands.
};

}  // namespace

Pattern patternOfLaneWise(const Graph& graph, NodeId id, const std::vector<Pattern>& patterns) {
  return PatternFinder(graph, id, patterns).find();
}

}  // namespace lockstep::jit
