#include "interfaces/driver/graphs/conditionals.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "interfaces/driver/graphs/objects.h"
#include "virtual_gpu/device/memory/transfer.h"

namespace lockstep::driver {
namespace {

constexpr unsigned kMostBodies = 1 << 16;

using Bodies = std::vector<std::vector<Step>>;

/// Feeds bodies to a stream of its own, and takes its next turn when that stream is idle.
class Conditional final : public device::Command {
 public:
  Conditional(Context& context, const CUDA_CONDITIONAL_NODE_PARAMS& parameters,
              std::shared_ptr<const Bodies> bodies)
      : stream_(context, context.work().createStream()),
        word_(parameters.handle),
        type_(parameters.type),
        bodies_(std::move(bodies)) {}

  bool offersWork() const override { return !inTurn_ && (!fed_ || fed_->done()); }

  /// A loop that goes on for this long may be waiting for the host.
  bool isStalled() const override { return turns_ > 1000; }

  bool takeTurn(device::Turn& turn) override {
    ++turns_;
    inTurn_ = true;
    device::JobPointer fed;
    turn.unlocked([&] { fed = feed(); });
    inTurn_ = false;
    fed_ = fed;
    return fed == nullptr;
  }

 private:
  /// Null if there is none.
  const std::vector<Step>* nextBody() {
    if (std::exchange(hasChosen_, true) && type_ != CU_GRAPH_COND_TYPE_WHILE) return nullptr;
    uint32_t value = 0;
    std::memcpy(&value, theDevice().memory().storageOf(word_), sizeof value);
    const uint32_t index = type_ == CU_GRAPH_COND_TYPE_SWITCH ? value : value != 0 ? 0 : 1;
    return index < bodies_->size() ? &(*bodies_)[index] : nullptr;
  }

  /// The job to wait for, or null at the end. There is no caller, so an error fails the context.
  device::JobPointer feed() try {
    if (stream_.context.status() != CUDA_SUCCESS) return nullptr;
    if (rest_.empty()) {
      const std::vector<Step>* body = nextBody();
      if (body == nullptr) return nullptr;
      rest_ = *body;
    }
    const size_t count = std::min(rest_.size(), kStepsPerTurn);
    for (const Step& step : rest_.first(count)) step(stream_);
    rest_ = rest_.subspan(count);
    return stream_.enqueue(nullptr);
  } catch (const std::exception& error) {
    device::Context& work = stream_.context.work();
    work.console().reportFailure(fmt::format("cannot run a conditional node: {}", error.what()),
                                 {});
    work.fail(device::Failure::Other);
    return nullptr;
  }

  Stream stream_;
  CUdeviceptr word_;
  CUgraphConditionalNodeType type_;
  std::shared_ptr<const Bodies> bodies_;
  std::span<const Step> rest_;
  device::JobPointer fed_;
  uint64_t turns_ = 0;
  bool hasChosen_ = false;
  bool inTurn_ = false;
};

/// It belongs to the graph or to one around it.
std::shared_ptr<Condition> conditionOf(CUgraphConditionalHandle handle, const Graph& graph) {
  for (const Graph* outer = &graph; outer != nullptr; outer = outer->parent) {
    for (const std::shared_ptr<Condition>& condition : outer->resources.conditions) {
      if (condition->word.address() == handle) return condition;
    }
  }
  throw ApiError{CUDA_ERROR_INVALID_VALUE};
}

unsigned mostBodiesOf(CUgraphConditionalNodeType type) {
  switch (type) {
    case CU_GRAPH_COND_TYPE_IF:
      return 2;
    case CU_GRAPH_COND_TYPE_WHILE:
      return 1;
    case CU_GRAPH_COND_TYPE_SWITCH:
      return kMostBodies;
  }
  return 0;
}

}  // namespace

GraphNode& addConditionalNode(Graph& graph, std::vector<CUgraphNode> after,
                              CUDA_CONDITIONAL_NODE_PARAMS& parameters) {
  const std::shared_ptr<Condition> condition = conditionOf(parameters.handle, graph);
  require(!condition->hasNode && parameters.size != 0 &&
          parameters.size <= mostBodiesOf(parameters.type));
  GraphNode& node = addNode(graph, std::move(after),
                            {{.type = CU_GRAPH_NODE_TYPE_CONDITIONAL, .conditional = parameters}});
  node.condition = condition;
  condition->hasNode = true;
  for (unsigned index = 0; index < parameters.size; ++index)
    node.bodies.push_back(
        bodyFrom(createGraph()->handle(), CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE, graph));
  parameters.phGraph_out = node.bodies.data();
  return node;
}

bool mayBeConditional(CUgraphNodeType type) {
  return type <= CU_GRAPH_NODE_TYPE_MEMSET || type == CU_GRAPH_NODE_TYPE_GRAPH ||
         type == CU_GRAPH_NODE_TYPE_EMPTY || type == CU_GRAPH_NODE_TYPE_CONDITIONAL;
}

void enqueueValueAtLaunch(const Condition& condition, const Stream& stream) {
  if (!condition.valueAtLaunch) return;
  constexpr unsigned kBytes = sizeof(uint32_t);
  stream.enqueue(
      device::makeFill(stream.context.work(),
                       {{condition.word.address()}, {kBytes}, *condition.valueAtLaunch, kBytes}));
}

Step conditionalStep(const CUDA_CONDITIONAL_NODE_PARAMS& parameters, Bodies bodies) {
  return [parameters,
          shared = std::make_shared<const Bodies>(std::move(bodies))](const Stream& stream) {
    stream.enqueue(std::make_unique<Conditional>(stream.context, parameters, shared));
  };
}

extern "C" CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle* handle,
                                                   CUgraph graphHandle, CUcontext /*context*/,
                                                   unsigned defaultValue, unsigned flags) {
  return guarded([&] {
    const std::shared_ptr<Graph> graph = graphObjects().graphs.get(graphHandle);
    require(handle != nullptr && flags <= CU_GRAPH_COND_ASSIGN_DEFAULT);
    device::Memory& memory = theDevice().memory();
    *handle = memory.allocate(
        {.size = sizeof(uint32_t), .kind = engine::MemoryKind::Internal, .name = "condition"});
    graph->resources.conditions.push_back(
        std::make_shared<Condition>(device::OwnedMemory(memory, *handle),
                                    flags != 0 ? std::optional(defaultValue) : std::nullopt));
  });
}

}  // namespace lockstep::driver
