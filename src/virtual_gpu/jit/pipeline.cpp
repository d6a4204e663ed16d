#include "virtual_gpu/jit/pipeline.h"

#include "ir/verifier.h"
#include "virtual_gpu/jit/analysis/serial_regions.h"
#include "virtual_gpu/jit/analysis/wave_width.h"
#include "virtual_gpu/jit/graph/passes.h"
#include "virtual_gpu/jit/graph/verifier.h"

namespace lockstep::jit {
namespace {

/// LLVM's time grows with the phis times the blocks. Recursion in machine code has the most of
/// both, since its calls and returns are one loop in which every register may change.
void declineIfTangled(const Graph& graph) {
  constexpr size_t kMostPhisTimesBlocks = 50'000'000;
  size_t phis = 0;
  for (const Block& block : graph.blocks) phis += block.phis.size();
  if (phis * graph.blocks.size() > kMostPhisTimesBlocks)
    throw Declined("its control flow is too tangled");
}

AnalysedKernel buildAndAnalyse(const ir::Program& program, const ir::Function& flat,
                               const Specialisation& specialisation) {
  Graph graph = buildGraph(program, flat, specialisation);
  const auto run = [&](std::string_view name, void (*pass)(Graph&)) {
    pass(graph);
    ir::verifyIfAsked(name, [&] { verify(graph); });
  };
  run("building the graph", [](Graph&) {});
  if (graph.byMask()) {
    run("recovering idioms", recoverIdioms);
    run("resolving merges", resolveMerges);
    run("recovering idioms again", recoverIdioms);
  }
  run("simplifying", simplify);
  declineIfTangled(graph);
  run("making NaNs canonical", canonicaliseNans);
  Analysis analysis = analyse(graph);
  return {nullptr, std::move(graph), std::move(analysis)};
}

}  // namespace

ir::Program withWaveWidth(const ir::Program& program, unsigned lanes) {
  return {.lanes = lanes,
          .divergence = program.divergence,
          .nans = program.nans,
          .forgivingSharedMemory = program.forgivingSharedMemory,
          .blockSizeOffsets = program.blockSizeOffsets,
          .functions = {{.name = program.functions[0].name}}};
}

AnalysedKernel prepareKernel(const ir::Program& program, const Specialisation& specialisation,
                             unsigned registerBytes) {
  const std::optional<ir::Program> shortened = cutOffFailures(program);
  ir::Function flat = flatten(shortened ? *shortened : program);
  if (program.divergence == ir::Divergence::ByBranch) hoistFailures(flat);
  AnalysedKernel kernel = buildAndAnalyse(program, flat, specialisation);
  const std::vector<Region> regions = findSerialRegions(kernel.graph, kernel.analysis);
  if (!regions.empty()) {
    serialise(flat, program.lanes, regions);
    return buildAndAnalyse(program, flat, specialisation);
  }
  const unsigned lanes = chooseWaveWidth(kernel.graph, kernel.analysis, registerBytes);
  if (lanes == program.lanes) return kernel;
  auto regrouped = std::make_unique<ir::Program>(withWaveWidth(program, lanes));
  kernel = buildAndAnalyse(*regrouped, flat, specialisation);
  kernel.regrouped = std::move(regrouped);
  return kernel;
}

}  // namespace lockstep::jit
