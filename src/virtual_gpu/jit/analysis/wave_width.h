// Where a kernel cannot tell how its threads are grouped, the JIT may choose the size of a wave.
// Wide waves share scalar work and hide latency; narrow ones work on fewer cache lines at once.
#pragma once

#include "virtual_gpu/jit/analysis/analysis.h"

namespace lockstep::jit {

/// 16, 32 or 64 lanes, for a host with that many bytes of vector registers.
unsigned chooseWaveWidth(const Graph& graph, const Analysis& analysis, unsigned registerBytes);

}  // namespace lockstep::jit
