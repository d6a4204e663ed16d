// jit_passes PASS[,PASS...] FILE
//
// Reads wave IR, runs the JIT's passes on it in the given order for blocks of 64 threads, and
// prints what comes out. The graph is verified after each pass.
#include <fmt/core.h>

#include <map>

#include "ir/text.h"
#include "ir/verifier.h"
#include "support/files.h"
#include "support/text.h"
#include "virtual_gpu/jit/analysis/serial_regions.h"
#include "virtual_gpu/jit/analysis/wave_width.h"
#include "virtual_gpu/jit/graph/passes.h"
#include "virtual_gpu/jit/graph/text.h"
#include "virtual_gpu/jit/graph/verifier.h"
#include "virtual_gpu/jit/lanes/recover_branches.h"

namespace lockstep::jit {
namespace {

constexpr Specialisation kSpecialisation{.block = {64, 1, 1}, .argumentBytes = 64};
constexpr unsigned kRegisterBytes = 2048;

std::string runPasses(std::string_view names, ir::Program program) {
  ir::verify(program);
  ir::orderBlocks(program);
  std::optional<Graph> graph;
  std::string report;
  const auto kernel = [&]() -> ir::Function& { return program.functions.front(); };
  const std::map<std::string_view, std::function<void()>> passes{
      {"cut-off-failures", [&] { program = cutOffFailures(program).value_or(program); }},
      {"flatten",
       [&] { program.functions = {flatten(program, chooseRoutines(program), 0).function}; }},
      {"hoist-failures", [&] { hoistFailures(kernel()); }},
      {"build", [&] { graph = buildGraph(program, kernel(), kSpecialisation); }},
      {"recover-idioms", [&] { recoverIdioms(graph.value()); }},
      {"recover-branches",
       [&] {
         const std::optional<ir::Function> flat = recoverBranches(graph.value());
         graph.reset();
         if (!flat) report = "the masks stay\n";
         program.functions = {flat.value_or(kernel())};
         program.divergence = ir::Divergence::ByBranch;
       }},
      {"sink-exits", [&] { sinkExits(program, kernel()); }},
      {"resolve-merges", [&] { resolveMerges(graph.value()); }},
      {"simplify", [&] { simplify(graph.value()); }},
      {"canonicalise-nans", [&] { canonicaliseNans(graph.value()); }},
      {"serialise",
       [&] {
         serialise(kernel(), program.lanes, findSerialRegions(graph.value(), analyse(*graph)));
         graph.reset();
       }},
      {"analyse", [&] { report = toText(graph.value(), analyse(*graph)); }},
      {"wave-width",
       [&] {
         report = fmt::format("{} lanes\n",
                              chooseWaveWidth(graph.value(), analyse(*graph), kRegisterBytes));
       }},
  };
  for (const std::string_view name : split(names, ',')) {
    passes.at(name)();
    if (graph) verify(*graph);
  }
  return !report.empty() ? report : graph ? toText(*graph) : ir::toText(program);
}

}  // namespace
}  // namespace lockstep::jit

int main(int count, char** words) {
  using namespace lockstep;
  try {
    if (count == 3)
      fmt::print("{}", jit::runPasses(words[1], ir::parseProgram(readFile(words[2]))));
    return count == 3 ? 0 : 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
