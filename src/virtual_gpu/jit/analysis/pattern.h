// How a value varies from lane to lane. The lanes are cut into equal runs, as a wave is by the rows
// of a narrow block; each lane differs from the first of its run by a known constant. Such a value
// is kept as one scalar per run, and an address of this kind seldom needs a gather.
#pragma once

#include <vector>

#include "virtual_gpu/jit/analysis/bounds.h"

namespace lockstep::jit {

constexpr unsigned kMaxRuns = 4;
constexpr unsigned kMaxWraps = 2;

/// An index that is extended to 64 bits keeps its offsets only if it does not wrap within a run.
/// The true value is the regular one plus `scale` times what the extension is off by, which is
/// nearly always zero and can be tested for with scalars.
struct Wrap {
  NodeId extension = kNone;
  uint64_t scale = 1;

  bool operator==(const Wrap&) const = default;
};

/// The `count` lowest bits of a number are those of `value`.
struct LowBits {
  unsigned count = 0;
  uint64_t value = 0;

  /// What two numbers have in common.
  LowBits operator|(const LowBits& other) const;
  bool operator==(const LowBits&) const = default;
};

struct Pattern {
  unsigned run = 1;                ///< 1 for a value with no known pattern.
  std::vector<int64_t> offsets{};  ///< For each lane of the wave; empty if all are zero.
  std::vector<Wrap> wraps{};
  Bounds bounds{};  ///< In every lane.
  LowBits start{};  ///< In the first lane of every run.

  static Pattern varying(Bounds bounds) { return {.bounds = bounds}; }

  bool isVarying() const { return run == 1; }
  bool isConstantInRuns() const { return !isVarying() && offsets.empty() && wraps.empty(); }
  int64_t offset(unsigned lane) const { return offsets.empty() ? 0 : offsets[lane]; }
  /// The longest runs in which the value is constant; 1 if there would be too many of them.
  unsigned constantRun() const;
  /// The same value in shorter runs.
  Pattern inRunsOf(unsigned length, Type type) const;

  bool operator==(const Pattern&) const = default;
};

/// The pattern of a value that is either `a` in all lanes or `b` in all lanes.
Pattern eitherOf(Type type, const Pattern& a, const Pattern& b);

/// An ordered access of several elements must not tear, so it is left to engine/wave_memory.h.
constexpr bool movesAsOne(const ir::Access& access) {
  return access.order != ir::Order::Plain && access.count > 1 && !access.perWave;
}

/// Whether the addresses' offsets are small, and keep the alignment of the access.
bool hasTidyOffsets(const ir::Access& access, const Pattern& addresses);

/// The runs in which a load from these addresses gives one value, or 1.
unsigned runOfLoad(const Graph& graph, const ir::Access& access, const Pattern& addresses);

/// The pattern of a node that is no phi, given those of all nodes that it depends on.
Pattern patternOf(const Graph& graph, NodeId id, const std::vector<Pattern>& patterns);

/// The same, for the nodes for which isLaneWise() holds.
Pattern patternOfLaneWise(const Graph& graph, NodeId id, const std::vector<Pattern>& patterns);

}  // namespace lockstep::jit
