#include "virtual_gpu/jit/codegen/lane_flow.h"

#include <algorithm>

namespace lockstep::jit {

LaneFlow::LaneFlow(KernelFunction& function, ValueTable& values)
    : function_(function),
      builder_(function.builder),
      values_(values),
      graph_(function.graph),
      targets_(graph_.blocks.size()),
      tracksLiveLanes_(graph_.isRoutine()) {
  for (BlockId at = 0; at < targets_.size(); ++at) {
    const Block& block = graph_.blocks[at];
    if (at != 0 && block.predecessors.empty()) continue;
    Target& target = targets_[at];
    target.body = function.newBlock();
    target.lanes = function.newSlot(function.maskType());
    for (const NodeId phi : block.phis) target.phis.push_back(values.newSlots(phi));
    if (block.latch != kNone && graph_.blocks[block.latch].closes.polls) {
      target.trips = function.newSlot(builder_.getInt32Ty());
    }
    tracksLiveLanes_ |= block.closes.polls || std::ranges::any_of(block.body, [&](NodeId id) {
                          const Op op = graph_[id].op;
                          return op == Op::Call || op == Op::Barrier || op == Op::BarrierArrive ||
                                 (op == Op::Meet && function.analysis.maySplit);
                        });
  }
  const bool isWhole = graph_.specialisation.block.volume() % function.lanes == 0;
  const size_t given =
      graph_.isRoutine() ? offsetof(Strand, waitingLanes) : offsetof(Strand, lanes);
  builder_.CreateStore(isWhole && !graph_.isRoutine()
                           ? function.allLanes()
                           : function.loadState(function.maskType(), function.inStrand(given)),
                       targets_[0].lanes);
  builder_.CreateBr(targets_[0].body);
}

Value* LaneFlow::strandLanes() {
  return function_.loadState(function_.maskType(), function_.inStrand(offsetof(Strand, lanes)));
}

void LaneFlow::enterBlock(BlockId block) {
  block_ = block;
  const Target& target = targets_[block];
  if (target.test != nullptr) emitTest();
  function_.enter(target.body);
  if (!function_.analysis.blocks[block].hasAllLanes) {
    mask_ = builder_.CreateLoad(function_.maskType(), target.lanes);
  } else if (graph_.specialisation.block.volume() % function_.lanes == 0) {
    mask_ = function_.allLanes();
  } else {
    mask_ = strandLanes();
  }
  values_.enterBlock(block);
  const std::vector<NodeId>& phis = graph_.blocks[block].phis;
  for (size_t at = 0; at < phis.size(); ++at)
    values_.define(phis[at], values_.read(target.phis[at]));
}

void LaneFlow::emitTest() {
  const Target& target = targets_[block_];
  function_.enter(target.test);
  BasicBlock* skipped = function_.newBlock();
  builder_.CreateCondBr(
      builder_.CreateIsNull(builder_.CreateLoad(function_.maskType(), target.lanes)), skipped,
      target.body);
  builder_.SetInsertPoint(skipped);
  goOn(waiting());
}

/// `occupied` holds the blocks whose masks are set. The next block may test others too.
void LaneFlow::goOn(const BlockSet& occupied, BlockId surelyOccupied) {
  if (occupied.empty()) {
    builder_.CreateBr(function_.finished());
    return;
  }
  const BlockId next = occupied[0];
  const BlockFacts& facts = function_.analysis.blocks[next];
  for (const BlockId other : facts.waiting) {
    if (std::ranges::binary_search(occupied, other)) continue;
    builder_.CreateStore(llvm::ConstantInt::get(function_.maskType(), 0), targets_[other].lanes);
    for (const Slots& phi : targets_[other].phis) values_.forget(phi);
  }
  Target& target = targets_[next];
  const bool isSure = next == surelyOccupied || facts.hasAllLanes;
  if (!isSure && target.test == nullptr) target.test = function_.newBlock();
  builder_.CreateBr(isSure ? target.body : target.test);
}

void LaneFlow::sendLanes(BlockId to, Value* lanes) {
  const Target& target = targets_[to];
  const Block& block = graph_.blocks[to];
  const bool joinsOthers = std::ranges::binary_search(waiting(), to);
  const size_t edge = std::ranges::find(block.predecessors, block_) - block.predecessors.begin();
  for (size_t at = 0; at < block.phis.size(); ++at) {
    const NodeId phi = block.phis[at];
    Values parts = values_.partsAs(graph_[phi].operands[edge], function_.analysis[phi]);
    if (joinsOthers) {
      parts[0] = builder_.CreateSelect(function_.toLanes(lanes), parts[0],
                                       values_.read(target.phis[at])[0]);
    }
    values_.write(target.phis[at], parts);
  }
  if (joinsOthers)
    lanes = builder_.CreateOr(lanes, builder_.CreateLoad(lanes->getType(), target.lanes));
  builder_.CreateStore(lanes, target.lanes);
  if (target.trips != nullptr && to > block_)
    builder_.CreateStore(builder_.getInt32(0), target.trips);
}

void LaneFlow::leaveBlock() {
  const Block& block = graph_.blocks[block_];
  const Node& terminator = graph_[block.body.back()];
  if (terminator.op == Op::Branch) {
    branch(terminator.operands[0]);
  } else if (terminator.op == Op::Jump) {
    if (block.successors[0] <= block_) closeLoop(block.successors[0]);
    jump(block.successors[0]);
  } else if (terminator.op == Op::Trap) {
    builder_.CreateUnreachable();
  } else if (terminator.op == Op::Return) {
    goOn(waiting());
  } else {
    exit();
  }
}

void LaneFlow::jump(BlockId target) {
  sendLanes(target, mask_);
  goOn(unite(waiting(), {target}), target);
}

void LaneFlow::branch(NodeId condition) {
  const std::vector<BlockId>& next = graph_.blocks[block_].successors;
  if (function_.analysis.isUniform(condition)) {
    const std::array sides{function_.newBlock(), function_.newBlock()};
    builder_.CreateCondBr(values_.scalar(condition), sides[0], sides[1]);
    for (const size_t side : {0, 1}) {
      builder_.SetInsertPoint(sides[side]);
      jump(next[side]);
    }
    return;
  }
  Value* taken = builder_.CreateAnd(values_.mask(condition), mask_);
  sendLanes(next[0], taken);
  sendLanes(next[1], builder_.CreateXor(mask_, taken));
  goOn(unite(unite(waiting(), {next[0]}), {next[1]}));
}

void LaneFlow::closeLoop(BlockId header) {
  const uint32_t origin = graph_[graph_.blocks[block_].body.back()].origin;
  function_.pollCancellation(origin);
  llvm::AllocaInst* slot = targets_[header].trips;
  if (slot == nullptr) return;
  Value* trips =
      builder_.CreateAdd(builder_.CreateLoad(builder_.getInt32Ty(), slot), builder_.getInt32(1));
  const ir::Loop& loop = graph_.blocks[block_].closes;
  const WaitPoint point{WaitPoint::Kind::Poll, origin, loop.waits};
  const Values counted = waitUnless(
      builder_.CreateICmpULT(trips, builder_.getInt32(loop.tripsPerTurn())), point,
      [&] { return Values{trips}; }, [] {}, [&] { return Values{builder_.getInt32(0)}; });
  builder_.CreateStore(counted[0], slot);
}

void LaneFlow::exit() {
  if (tracksLiveLanes_) {
    Value* live = function_.liveLanesOfWave();
    function_.storeState(builder_.CreateAnd(function_.loadState(function_.maskType(), live),
                                            builder_.CreateNot(mask_)),
                         live);
  }
  goOn(waiting());
}

void LaneFlow::wait(const WaitPoint& point, Value* waitFlags) {
  if (point.kind != WaitPoint::Kind::PlainBarrier) {
    function_.storeState(builder_.CreateZExt(mask_, builder_.getInt64Ty()),
                         function_.inStrand(offsetof(Strand, waitingLanes)));
  }
  function_.suspend(point, waitFlags);
  const bool isCall = point.kind == WaitPoint::Kind::Call;
  if (!othersMayWait() && !isCall) return;

  Value* owned = strandLanes();
  if (isCall) mask_ = builder_.CreateAnd(mask_, owned);
  for (const BlockId other : waiting()) {
    llvm::AllocaInst* slot = targets_[other].lanes;
    builder_.CreateStore(builder_.CreateAnd(builder_.CreateLoad(owned->getType(), slot), owned),
                         slot);
  }
  BasicBlock* here = function_.newBlock();
  BasicBlock* elsewhere = function_.newBlock();
  function_.branchLikely(builder_.CreateIsNotNull(builder_.CreateAnd(mask_, owned)), here,
                         elsewhere);
  builder_.SetInsertPoint(elsewhere);
  goOn(waiting());
  builder_.SetInsertPoint(here);
}

Values LaneFlow::waitUnless(Value* isReady, const WaitPoint& point,
                            const std::function<Values()>& ready,
                            const std::function<void()>& prepare,
                            const std::function<Values()>& resumed) {
  return function_.choose(isReady, ready, [&] {
    prepare();
    wait(point, builder_.getInt32(kNeedsScheduler));
    return resumed();
  });
}

}  // namespace lockstep::jit
