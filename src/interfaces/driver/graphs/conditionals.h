// Conditional nodes. A condition is a word of device memory, and its handle is that word's address,
// so a kernel's call of cudaGraphSetConditional is a store.
#pragma once

#include "interfaces/driver/graphs/graphs.h"

namespace lockstep::driver {

struct Condition {
  device::OwnedMemory word;
  std::optional<uint32_t> valueAtLaunch;
  bool hasNode = false;
};

/// Makes the node's bodies, and stores their handles' address in `parameters`.
GraphNode& addConditionalNode(Graph& graph, std::vector<CUgraphNode> after,
                              CUDA_CONDITIONAL_NODE_PARAMS& parameters);

bool mayBeConditional(CUgraphNodeType type);

void enqueueValueAtLaunch(const Condition& condition, const Stream& stream);

/// How much of a body is enqueued at a time: less than a stream takes before it makes the caller
/// wait, which a worker must never do.
constexpr size_t kStepsPerTurn = 256;

/// The condition must last until the step has run.
Step conditionalStep(const CUDA_CONDITIONAL_NODE_PARAMS& parameters,
                     std::vector<std::vector<Step>> bodies);

}  // namespace lockstep::driver
