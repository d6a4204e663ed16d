#include "virtual_gpu/jit/pipeline.h"

#include <algorithm>
#include <map>
#include <set>

#include "ir/verifier.h"
#include "virtual_gpu/jit/analysis/serial_regions.h"
#include "virtual_gpu/jit/analysis/wave_width.h"
#include "virtual_gpu/jit/graph/passes.h"
#include "virtual_gpu/jit/graph/verifier.h"
#include "virtual_gpu/jit/lanes/recover_branches.h"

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

/// PTX makes a generic address from a local one by adding this constant.
bool hasLocalPointers(const ir::Program& program) {
  const auto namesAperture = [](const ir::Operation& operation) {
    return operation.opcode == ir::Opcode::Constant &&
           operation.immediate >> 32 == ir::kLocalAperture >> 32;
  };
  for (const ir::Function& function : program.functions) {
    for (const ir::BasicBlock& block : function.blocks) {
      if (std::ranges::any_of(block.operations, namesAperture)) return true;
    }
  }
  return program.divergence == ir::Divergence::ByMask;
}

class Pipeline {
 public:
  Pipeline(const ir::Program& program, const Specialisation& specialisation, unsigned registerBytes,
           const Resumption* resumption)
      : program_(program),
        shortened_(cutOffFailures(program)),
        specialisation_(specialisation),
        registerBytes_(registerBytes),
        resumption_(resumption),
        routines_(chooseRoutines(source())),
        hasLocalPointers_(hasLocalPointers(program)) {}

  /// A routine's parameter is taken to be uniform until a call shows that it is not.
  std::vector<AnalysedFunction> run() {
    if (resumption_ != nullptr) incoming_[0] = resumption_->strides();
    std::map<uint32_t, AnalysedFunction> done;
    while (!pending_.empty()) {
      function_ = pending_.extract(pending_.begin()).value();
      noteCalls(done[function_] = prepare());
    }
    std::vector<AnalysedFunction> all;
    all.reserve(done.size());
    for (auto& [index, function] : done) all.push_back(std::move(function));
    return all;
  }

 private:
  const ir::Program& source() const { return shortened_ ? *shortened_ : program_; }

  ir::Function flattened() const {
    if (function_ != 0 || resumption_ == nullptr)
      return flatten(source(), routines_, function_).function;
    Flattened flat = flatten(source(), routines_, 0, resumption_->standpoints);
    enterAtStandpoints(flat, program_, resumption_->standpoints);
    for (const Resumption::Saved& saved : resumption_->saved)
      flat.function.parameters.push_back(flat.function.variables[saved.flat]);
    return std::move(flat.function);
  }

  AnalysedFunction prepare() {
    ir::Function flat = flattened();
    if (program_.divergence == ir::Divergence::ByMask) {
      Graph graph = build(program_, flat);
      run(graph, "recovering idioms", recoverIdioms);
      std::optional<ir::Function> recovered = recoverBranches(graph);
      if (!recovered) {
        run(graph, "resolving merges", resolveMerges);
        return finish(std::move(graph));
      }
      flat = std::move(*recovered);
    }
    hoistFailures(flat);
    if (function_ == 0) sinkExits(program_, flat);
    AnalysedFunction result = byBranch(flat, program_.lanes);
    const std::vector<Region> regions = findSerialRegions(result.graph, result.analysis);
    if (!regions.empty()) {
      serialise(flat, program_.lanes, regions);
      return byBranch(flat, program_.lanes);
    }
    if (function_ != 0 || resumption_ != nullptr) return result;
    const unsigned lanes = chooseWaveWidth(result.graph, result.analysis, registerBytes_);
    return lanes == program_.lanes ? std::move(result) : byBranch(flat, lanes);
  }

  AnalysedFunction byBranch(const ir::Function& flat, unsigned lanes) {
    if (lanes == program_.lanes && program_.divergence == ir::Divergence::ByBranch)
      return finish(build(program_, flat));
    auto regrouped = std::make_unique<ir::Program>(withWaveWidth(program_, lanes));
    regrouped->divergence = ir::Divergence::ByBranch;
    AnalysedFunction result = finish(build(*regrouped, flat));
    result.regrouped = std::move(regrouped);
    return result;
  }

  static void run(Graph& graph, std::string_view name, void (*pass)(Graph&)) {
    pass(graph);
    ir::verifyIfAsked(name, [&] { verify(graph); });
  }

  Graph build(const ir::Program& program, const ir::Function& flat) {
    Graph graph = buildGraph(program, flat, specialisation_);
    graph.function = function_;
    graph.incoming = incoming_[function_];
    graph.hasLocalPointers = hasLocalPointers_;
    run(graph, "building the graph", [](Graph&) {});
    return graph;
  }

  AnalysedFunction finish(Graph graph) const {
    if (program_.divergence == ir::Divergence::ByMask)
      run(graph, "recovering idioms again", recoverIdioms);
    run(graph, "simplifying", simplify);
    declineIfTangled(graph);
    run(graph, "fusing products", fuseProducts);
    run(graph, "making NaNs canonical", canonicaliseNans);
    Analysis analysis = analyse(graph);
    return {nullptr, std::move(graph), std::move(analysis)};
  }

  void noteCalls(const AnalysedFunction& caller) {
    for (const Block& block : caller.graph.blocks) {
      for (const NodeId id : block.body) {
        const Node& call = caller.graph[id];
        if (call.op != Op::Call) continue;
        auto [callee, changed] = incoming_.try_emplace(call.immediate, call.operands.size(), 0);
        for (size_t at = 0; at < call.operands.size(); ++at) {
          if (!callee->second[at] || caller.analysis.isUniform(call.operands[at])) continue;
          callee->second[at].reset();
          changed = true;
        }
        if (changed) pending_.insert(call.immediate);
      }
    }
  }

  const ir::Program& program_;
  std::optional<ir::Program> shortened_;
  const Specialisation& specialisation_;
  unsigned registerBytes_;
  const Resumption* resumption_;
  std::vector<bool> routines_;
  bool hasLocalPointers_;
  std::set<uint32_t> pending_{0};
  std::map<uint32_t, std::vector<Stride>> incoming_;  ///< By function.
  uint32_t function_ = 0;
};

}  // namespace

ir::Program withWaveWidth(const ir::Program& program, unsigned lanes) {
  return {.lanes = lanes,
          .divergence = program.divergence,
          .nans = program.nans,
          .forgivingSharedMemory = program.forgivingSharedMemory,
          .blockSizeOffsets = program.blockSizeOffsets,
          .functions = {{.name = program.functions[0].name}}};
}

std::vector<AnalysedFunction> prepareKernel(const ir::Program& program,
                                            const Specialisation& specialisation,
                                            unsigned registerBytes, const Resumption* resumption) {
  return Pipeline(program, specialisation, registerBytes, resumption).run();
}

}  // namespace lockstep::jit
