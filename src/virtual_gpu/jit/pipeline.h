#pragma once

#include "virtual_gpu/jit/analysis/analysis.h"

namespace lockstep::jit {

struct AnalysedKernel {
  std::unique_ptr<ir::Program> regrouped;  ///< What the graph refers to, if its waves are resized.
  Graph graph;
  Analysis analysis;
};

/// What the code of `program` needs at run time if its waves have `lanes` lanes: no operations.
ir::Program withWaveWidth(const ir::Program& program, unsigned lanes);

/// Everything that comes before code generation.
AnalysedKernel prepareKernel(const ir::Program& program, const Specialisation& specialisation,
                             unsigned registerBytes);

}  // namespace lockstep::jit
