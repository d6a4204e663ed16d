// How a value varies from lane to lane. The lanes are cut into equal runs, as a wave is by the rows
// of a narrow block; within a run, the value grows by a constant stride. Such a value is kept as
// one scalar per run, and an address of this kind needs no gather.
#pragma once

#include <vector>

#include "jit/analysis/bounds.h"

namespace lockstep::jit {

constexpr unsigned kMaxRuns = 4;
constexpr unsigned kMaxWraps = 2;

/// An index that is extended to 64 bits keeps its stride only if it does not wrap within a run.
/// The true value is the regular one plus `scale` times what the extension is off by, which is
/// nearly always zero and can be tested for with scalars.
struct Wrap {
  NodeId extension = kNone;
  uint64_t scale = 1;

  bool operator==(const Wrap&) const = default;
};

struct Pattern {
  unsigned run = 1;  ///< 1 for a value with no known pattern.
  int64_t stride = 0;
  std::vector<Wrap> wraps;
  Bounds all;    ///< In every lane.
  Bounds start;  ///< In the first lane of each run.

  static Pattern varying(Bounds bounds) { return {.all = bounds, .start = bounds}; }

  bool isVarying() const { return run == 1; }
  bool isConstantInRuns() const { return !isVarying() && stride == 0 && wraps.empty(); }

  bool operator==(const Pattern&) const = default;
};

/// The pattern of a node that is no phi, given those of all nodes that it depends on.
Pattern patternOf(const Graph& graph, NodeId id, const std::vector<Pattern>& patterns);

/// The pattern of a value that is either `a` in all lanes or `b` in all lanes.
Pattern eitherOf(Type type, const Pattern& a, const Pattern& b);

}  // namespace lockstep::jit
