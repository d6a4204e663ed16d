// Works out, for a whole kernel, each value's pattern and where lanes may be waiting. The two
// depend on each other: a branch diverges if its condition varies, and a phi varies if lanes reach
// it separately.
#pragma once

#include <vector>

#include "virtual_gpu/jit/analysis/pattern.h"

namespace lockstep::jit {

/// Block numbers in rising order.
using BlockSet = std::vector<BlockId>;

BlockSet unite(const BlockSet& a, const BlockSet& b);

struct BlockFacts {
  /// Where other lanes of the wave may be waiting while this block runs.
  BlockSet waiting;
  /// Lanes may arrive here in several groups.
  bool gathersLanes = false;
  /// It always runs with every lane that the wave started with.
  bool hasAllLanes = false;
};

struct Analysis {
  std::vector<Pattern> patterns;
  std::vector<BlockFacts> blocks;
  /// Some lanes of a wave may have to wait for others that are elsewhere.
  bool maySplit = false;
  unsigned lanes = 32;

  const Pattern& operator[](NodeId id) const { return patterns[id]; }
  bool isUniform(NodeId id) const {
    return patterns[id].isConstantInRuns() && patterns[id].run == lanes;
  }
};

Analysis analyse(const Graph& graph);

/// With each node's pattern.
std::string toText(const Graph& graph, const Analysis& analysis);

}  // namespace lockstep::jit
