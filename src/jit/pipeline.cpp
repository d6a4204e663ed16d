#include "jit/pipeline.h"

#include "jit/analysis/serial_regions.h"
#include "jit/graph/passes.h"

namespace lockstep::jit {
namespace {

AnalysedKernel buildAndAnalyse(const ir::Program& program, const ir::Function& flat,
                               const Specialisation& specialisation) {
  Graph graph = buildGraph(program, flat, specialisation);
  if (graph.byMask()) {
    recoverIdioms(graph);
    resolveMerges(graph);
    recoverIdioms(graph);
  }
  simplify(graph);
  canonicaliseNans(graph);
  Analysis analysis = analyse(graph);
  return {std::move(graph), std::move(analysis)};
}

}  // namespace

AnalysedKernel prepareKernel(const ir::Program& program, const Specialisation& specialisation) {
  ir::Function flat = flatten(program);
  AnalysedKernel kernel = buildAndAnalyse(program, flat, specialisation);
  const std::vector<Region> regions = findSerialRegions(kernel.graph, kernel.analysis);
  if (regions.empty()) return kernel;
  serialise(flat, program.lanes, regions);
  return buildAndAnalyse(program, flat, specialisation);
}

}  // namespace lockstep::jit
