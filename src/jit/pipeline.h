#pragma once

#include "jit/analysis/analysis.h"

namespace lockstep::jit {

struct AnalysedKernel {
  Graph graph;
  Analysis analysis;
};

/// Everything that comes before code generation.
AnalysedKernel prepareKernel(const ir::Program& program, const Specialisation& specialisation);

}  // namespace lockstep::jit
