#include "virtual_gpu/jit/codegen/generate.h"

#include <algorithm>

#include "ir/matrix.h"
#include "virtual_gpu/jit/codegen/lane_flow.h"
#include "virtual_gpu/jit/codegen/memory.h"
#include "virtual_gpu/jit/codegen/operations.h"
#include "virtual_gpu/jit/codegen/parts.h"
#include "virtual_gpu/jit/codegen/stretch.h"

namespace lockstep::jit {
namespace {

using Kind = WaitPoint::Kind;

class Generator {
 public:
  Generator(llvm::Module& module, KernelData& data, const Graph& graph, const Analysis& analysis,
            const host::Processor& host)
      : graph_(graph),
        analysis_(analysis),
        function_(module, data, graph, analysis, host),
        builder_(function_.builder),
        values_(function_),
        flow_(function_, values_),
        parts_(graph, analysis),
        plans_(planAccesses(function_)) {}

  void run() {
    for (BlockId at = 0; at < graph_.blocks.size(); ++at) {
      const Block& block = graph_.blocks[at];
      if (at != 0 && block.predecessors.empty()) continue;
      flow_.enterBlock(at);
      plan_ = std::move(plans_[at]);
      emitBody(block);
      flow_.leaveBlock();
    }
    function_.finish();
  }

 private:
  void emitBody(const Block& block) {
    for (size_t at = 0; at < block.body.size();) {
      if (parts_.startsPart(block.body[at])) function_.startPart();
      const auto access = plan_.accesses.find(block.body[at]);
      if (access == plan_.accesses.end() || !access->second.hasSpanCheck()) {
        emit(block.body[at++]);
        continue;
      }
      const Stretch stretch = findStretch(graph_, block, plan_, at);
      emitStretch(stretch);
      at = stretch.end;
    }
  }

  void emitStretch(const Stretch& stretch) {
    for (const NodeId id : stretch.ahead) emit(id);
    Value* passed = builder_.getTrue();
    for (const size_t index : stretch.checks) {
      const SpanCheck& check = plan_.checks[index];
      if (check.passed == nullptr)
        AccessEmitter(function_, values_, plan_, check.leader).checkSpan();
      passed = builder_.CreateAnd(check.passed, passed);
    }
    const auto version = [&](bool spanPassed) {
      Values defined;
      for (const NodeId id : stretch.rest) {
        emit(id, spanPassed);
        defined.append(values_.parts(id));
      }
      return defined;
    };
    const Values joined =
        function_.choose(passed, [&] { return version(true); }, [&] { return version(false); });
    const auto* next = joined.begin();
    for (const NodeId id : stretch.rest) {
      const size_t count = values_.parts(id).size();
      values_.define(id, Values(next, next + count));
      next += count;
    }
  }

  void emit(NodeId id, bool spanPassed = true) {
    const Node& node = graph_[id];
    if (isPure(node.op)) {
      values_.define(id,
                     isLaneWise(node.op) ? laneWise(id) : emitCrossLane(function_, values_, id));
      return;
    }
    switch (node.op) {
      case Op::BranchLanes:
        values_.define(id, {flow_.mask()});
        break;
      case Op::Load:
      case Op::Store:
      case Op::Atomic:
        AccessEmitter(function_, values_, plan_, id).emit(spanPassed);
        break;
      case Op::Incoming:
        values_.define(id, {loadRow(incoming(), node.immediate, id)});
        break;
      case Op::Call:
        call(node);
        break;
      case Op::Return:
        storeRows(incoming(), node.operands);
        break;
      case Op::Fence:
        function_.fence(node.access.order, node.access.scope);
        break;
      case Op::MatrixProduct:
        multiply(node);
        break;
      case Op::Unit:
        request(node);
        break;
      case Op::Meet:
        meet(node);
        break;
      case Op::Barrier:
      case Op::BarrierArrive:
        barrier(node);
        break;
      case Op::Service:
      case Op::Trap:
        handsOver(node) ? handOver(node) : askDevice(node);
        break;
      case Op::Clock:
        function_.call(Helper::Clock);
        values_.define(id, {function_.loadResults(builder_.getInt64Ty())});
        break;
      default:
        break;
    }
  }

  Values laneWise(NodeId id) {
    Node node = graph_[id];
    const Pattern& pattern = analysis_[id];
    if (pattern.isVarying()) {
      if (Value* cheaper = emitIndexComparison(function_, values_, node)) return {cheaper};
      Values operands;
      for (const NodeId operand : node.operands) {
        const bool staysScalar =
            node.op == Op::Select && operands.empty() && analysis_.isUniform(operand);
        operands.push_back(staysScalar ? values_.scalar(operand) : values_.vector(operand));
      }
      return {emitLaneWise(function_, node, operands)};
    }
    // The true operands have no bit in common, but their regular parts may.
    if (!pattern.wraps.empty() && (node.op == Op::Or || node.op == Op::Xor)) node.op = Op::Add;
    Values starts;
    for (unsigned lane = 0; lane < function_.lanes; lane += pattern.run) {
      Values operands;
      for (const NodeId operand : node.operands) operands.push_back(values_.scalar(operand, lane));
      starts.push_back(emitLaneWise(function_, node, operands));
    }
    return starts;
  }

  Value* incoming() {
    return function_.loadState(builder_.getPtrTy(), function_.inStrand(offsetof(Strand, incoming)));
  }

  llvm::Type* carrierOf(NodeId id) {
    return function_.scalarType(std::max(graph_[id].type, Type::B32));
  }

  void storeRows(Value* rows, const std::vector<NodeId>& ids) {
    for (size_t at = 0; at < ids.size(); ++at) {
      function_.storeState(
          builder_.CreateZExt(values_.vector(ids[at]), function_.vectorType(carrierOf(ids[at]))),
          function_.offsetBy(rows, at * function_.lanes * 8));
    }
  }

  Value* loadRow(Value* rows, size_t index, NodeId id) {
    llvm::Type* type =
        analysis_[id].isVarying() ? function_.vectorType(carrierOf(id)) : carrierOf(id);
    return builder_.CreateTrunc(
        function_.loadState(type, function_.offsetBy(rows, index * function_.lanes * 8)),
        type->getWithNewBitWidth(ir::bitWidth(graph_[id].type)));
  }

  void call(const Node& node) {
    function_.reserveFrame(std::max(node.operands.size(), node.results.size()) * function_.lanes *
                           8);
    storeRows(function_.frame(), node.operands);
    flow_.wait({Kind::Call, node.origin, node.immediate}, builder_.getInt32(kNeedsScheduler));
    for (size_t at = 0; at < node.results.size(); ++at) {
      const NodeId result = node.results[at];
      if (result != kNone) values_.define(result, {loadRow(function_.frame(), at, result)});
    }
  }

  void multiply(const Node& node) {
    const auto product = std::bit_cast<ir::MatrixProduct>(node.immediate);
    for (unsigned at = 0; at < node.operands.size(); ++at)
      function_.storeRow(at, values_.vector(node.operands[at]));
    function_.call(Helper::Multiply, builder_.getInt64(node.immediate));
    unsigned row = registersOf(product, function_.lanes).firstSum();
    for (const NodeId result : node.results)
      values_.define(result, {function_.loadRow(row++, function_.scalarType(product.carrier()))});
  }

  void request(const Node& node) {
    for (unsigned at = 0; at + 1 < node.operands.size(); ++at)
      function_.storeRow(at, values_.vector(node.operands[at]));
    Value* lanes = values_.scalar(node.operands.back());
    function_.call(Helper::Request, lanes,
                   function_.describe(UnitSite{node.access, node.immediate, node.origin}));
    llvm::Type* word = builder_.getInt32Ty();
    for (unsigned at = 0; at < node.results.size(); ++at) {
      const NodeId result = node.results[at];
      if (result == kNone) continue;
      if (analysis_[result].isVarying()) {
        values_.define(result, {function_.loadRow(at, word)});
        continue;
      }
      Value* first =
          builder_.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, lanes, builder_.getFalse());
      Value* place = builder_.CreateGEP(word, function_.inContext(offsetof(Context, rows)), first);
      values_.define(result, {function_.loadState(word, place)});
    }
  }

  void askDevice(const Node& node) {
    const unsigned count = node.operands.size() - 1;
    for (unsigned at = 0; at < count; ++at)
      function_.storeRow(at, values_.vector(node.operands[at]));
    const AccessSite site{
        .origin = node.origin, .span = static_cast<uint32_t>(node.immediate), .run = count};
    function_.call(node.op == Op::Trap ? Helper::Trap : Helper::Service,
                   values_.scalar(node.operands.back()), function_.describe(site));
    if (node.op == Op::Trap) return;
    values_.define(node.results[0],
                   {function_.loadResults(function_.vectorType(builder_.getInt64Ty()))});
  }

  void handOver(const Node& node) {
    llvm::Type* words = function_.vectorType(builder_.getInt64Ty());
    for (size_t at = 1; at + 1 < node.operands.size(); ++at) {
      if (graph_[node.operands[at]].op == Op::Undefined) continue;
      function_.storeRow(0, builder_.CreateZExt(values_.vector(node.operands[at]), words));
      function_.call(Helper::KeepVariable, builder_.getInt64(at - 1));
    }
    function_.call(Helper::HandOver, values_.scalar(node.operands.back()),
                   function_.describe(graph_[node.operands[0]].immediate));
  }

  Value* liveLanes() {
    return function_.loadState(function_.maskType(), function_.liveLanesOfWave());
  }

  void barrier(const Node& node) {
    const uint64_t id = graph_.constant(node.operands[0]).value_or(0);
    const bool isPlain = graph_.isPlainBarrier(node);
    if (isPlain && !flow_.othersMayWait()) {
      flow_.wait({Kind::PlainBarrier, node.origin, id}, builder_.getInt32(1U << id));
      return;
    }

    Value* first = builder_.CreateBinaryIntrinsic(
        llvm::Intrinsic::cttz, values_.scalar(node.operands.back()), builder_.getFalse());
    Value* threads = function_.inStrand(offsetof(Strand, threads));
    Value* votes = function_.inStrand(offsetof(Strand, votes));
    function_.storeState(values_.inLane(node.operands[0], first),
                         function_.inStrand(offsetof(Strand, barrier)));
    function_.storeState(values_.inLane(node.operands[1], first), threads);
    function_.storeState(builder_.CreateZExt(values_.mask(node.operands[2]), builder_.getInt64Ty()),
                         votes);
    Value* flags = builder_.getInt32(kNeedsScheduler);
    if (isPlain) {
      flags = builder_.CreateSelect(builder_.CreateICmpEQ(flow_.mask(), liveLanes()),
                                    builder_.getInt32(1U << id), flags);
    }
    flow_.wait({node.op == Op::Barrier ? Kind::Barrier : Kind::BarrierArrive, node.origin}, flags);
    if (node.op != Op::Barrier) return;
    values_.define(node.results[0], {function_.loadState(builder_.getInt32Ty(), votes)});
    values_.define(node.results[1], {function_.loadState(builder_.getInt32Ty(), threads)});
  }

  /// Whether no active lane names a live lane that is elsewhere.
  Value* areAllHere(NodeId members) {
    if (!analysis_.maySplit) return builder_.getTrue();
    Value* elsewhere = builder_.CreateAnd(liveLanes(), builder_.CreateNot(flow_.mask()));
    if (analysis_.isUniform(members)) {
      return builder_.CreateIsNull(builder_.CreateAnd(values_.scalar(members), elsewhere));
    }
    Value* misses = builder_.CreateIsNotNull(
        builder_.CreateAnd(values_.vector(members), function_.splat(elsewhere)));
    return builder_.CreateIsNull(builder_.CreateAnd(function_.toMask(misses), flow_.mask()));
  }

  void meet(const Node& node) {
    const unsigned rowCount = node.results.size();
    llvm::Type* rowType = function_.vectorType(builder_.getInt64Ty());
    const auto row = [&](unsigned at) {
      return function_.offsetBy(function_.frame(), at * function_.lanes * 8);
    };
    const auto own = [&] {
      Values results{flow_.mask()};
      for (unsigned at = 1; at < rowCount; ++at)
        results.push_back(values_.vector(node.operands[at]));
      return results;
    };
    const auto bring = [&] {
      function_.reserveFrame(rowCount * function_.lanes * 8);
      for (unsigned at = 0; at < rowCount; ++at) {
        function_.storeState(builder_.CreateZExt(values_.vector(node.operands[at]), rowType),
                             row(at));
      }
    };
    const auto collect = [&] {
      Values results{function_.loadState(function_.maskType(),
                                         function_.inStrand(offsetof(Strand, waitingLanes)))};
      for (unsigned at = 1; at < rowCount; ++at) {
        llvm::Type* type =
            function_.vectorType(function_.scalarType(graph_[node.operands[at]].type));
        results.push_back(builder_.CreateTrunc(function_.loadState(rowType, row(at)), type));
      }
      return results;
    };
    const Values results = flow_.waitUnless(areAllHere(node.operands[0]),
                                            {Kind::Meet, node.origin, node.immediate, rowCount - 1},
                                            own, bring, collect);
    for (unsigned at = 0; at < rowCount; ++at) values_.define(node.results[at], {results[at]});
  }

  const Graph& graph_;
  const Analysis& analysis_;
  KernelFunction function_;
  llvm::IRBuilder<>& builder_;
  ValueTable values_;
  LaneFlow flow_;
  PartPlanner parts_;
  std::vector<BlockPlan> plans_;
  BlockPlan plan_;  ///< The current block's.
};

}  // namespace

void generate(llvm::Module& module, std::span<const AnalysedFunction> functions,
              const host::Processor& host) {
  KernelData data;
  for (const AnalysedFunction& each : functions)
    Generator(module, data, each.graph, each.analysis, host).run();
  data.addTo(module);
}

}  // namespace lockstep::jit
