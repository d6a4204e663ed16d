#pragma once

#include "virtual_gpu/jit/analysis/analysis.h"
#include "virtual_gpu/jit/resumption.h"

namespace lockstep::jit {

struct AnalysedFunction {
  std::unique_ptr<ir::Program>
      regrouped;  ///< What the graph refers to, if its waves are resized or its masks gone.
  Graph graph;
  Analysis analysis;
};

/// What the code of `program` needs at run time if its waves have `lanes` lanes: no operations.
ir::Program withWaveWidth(const ir::Program& program, unsigned lanes);

/// Everything that comes before code generation. Gives the kernel, then the routines that it needs.
std::vector<AnalysedFunction> prepareKernel(const ir::Program& program,
                                            const Specialisation& specialisation,
                                            unsigned registerBytes,
                                            const Resumption* resumption = nullptr);

}  // namespace lockstep::jit
