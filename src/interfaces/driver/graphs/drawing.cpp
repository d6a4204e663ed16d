// A graph as text for Graphviz.
#include <fmt/core.h>

#include "interfaces/driver/code/modules.h"
#include "interfaces/driver/code/objects.h"
#include "interfaces/driver/graphs/graphs.h"
#include "interfaces/driver/graphs/objects.h"
#include "support/files.h"
#include "support/messages.h"

namespace lockstep::driver {
namespace {

std::string labelOf(const Operation& operation) {
  constexpr std::array kNames{"kernel",
                              "copy",
                              "fill",
                              "host function",
                              "graph",
                              "empty",
                              "wait for event",
                              "record event",
                              "",
                              "",
                              "allocate",
                              "free",
                              "memory operations",
                              "conditional"};
  const auto kernel = operation.type() == CU_GRAPH_NODE_TYPE_KERNEL
                          ? codeObjects().functions.find(operation.parameters.kernel.func)
                          : nullptr;
  return kernel ? kernel->function.displayName() : kNames.at(operation.type());
}

std::string asDot(const Graph& graph) {
  std::string text = "digraph {\n";
  for (const auto& node : graph.nodes) {
    text += fmt::format("  {} [label={:?}];\n", node->index, labelOf(node->operation));
    for (CUgraphNode earlier : node->after)
      text += fmt::format("  {} -> {};\n", graphObjects().nodes.get(earlier)->index, node->index);
  }
  return text + "}\n";
}

}  // namespace

extern "C" CUresult cuGraphDebugDotPrint(CUgraph graph, const char* path, unsigned /*flags*/) {
  return guarded([&] {
    require(path != nullptr);
    try {
      writeFile(path, asDot(*graphObjects().graphs.get(graph)));
      return CUDA_SUCCESS;
    } catch (const Error& error) {
      noteError(error);
      return CUDA_ERROR_OPERATING_SYSTEM;
    }
  });
}

}  // namespace lockstep::driver
