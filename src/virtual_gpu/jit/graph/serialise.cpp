// A region is wrapped in a uniform loop over its active lanes, and works on copies of its
// variables that hold that one lane's values. The analysis then finds all of it uniform.
#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "ir/builder.h"
#include "virtual_gpu/jit/graph/passes.h"

namespace lockstep::jit {
namespace {

using ir::Opcode;

class Serialiser {
 public:
  Serialiser(ir::Function& function, unsigned lanes, Region region)
      : function_(function),
        builder_(function, lanes),
        region_(region),
        waiting_(builder_.newVariable(builder_.maskType())),
        lane_(builder_.newVariable(Type::B32)),
        ownExit_(builder_.newVariable(Type::B32)),
        exit_(builder_.newVariable(Type::B32)) {}

  void run() {
    const BlockId oldCount = function_.blocks.size();
    const BlockId setUp = builder_.newBlock();
    const BlockId pick = builder_.newBlock();
    for (BlockId at = 0; at < region_.first; ++at) {
      std::ranges::replace(function_.blocks[at].successors, region_.first, setUp);
    }
    for (BlockId at = region_.first; at <= region_.last; ++at) predicateGuardedBlock(at);
    for (BlockId at = region_.first; at <= region_.last; ++at) narrowBlock(at);

    builder_.moveTo(setUp);
    builder_.set(waiting_, builder_.ballot(builder_.active()));
    for (auto& [original, copy] : copies_) {
      copy.onEntry = builder_.newVariable(copy.variable.type);
      builder_.set(copy.onEntry, builder_.get(function_.variables[original]));
    }
    builder_.jump(pick);
    pickLane(pick);
    collect(pick);

    std::vector<BlockId> order(function_.blocks.size());
    std::iota(order.begin(), order.end(), 0);
    std::rotate(order.begin() + region_.last + 1, order.begin() + oldCount, order.end());
    std::rotate(order.begin() + region_.first, order.begin() + region_.last + 1,
                order.begin() + region_.last + 3);
    reorderBlocks(function_, order);
  }

 private:
  struct Copy {
    ir::Variable variable;
    bool isWritten = false;
    ir::Variable onEntry{};  ///< Unlike the original, it stays the same from lane to lane.
  };

  struct Guard {
    ir::Variable condition;
    bool runsIf = true;
  };

  struct Decision {
    ir::Value condition;
    BlockId guardedBlock = 0;
  };

  ir::Value guarded(BlockId block, ir::Value ifRun, ir::Value ifSkipped) {
    const Guard& guard = guards_.at(block);
    if (!guard.runsIf) std::swap(ifRun, ifSkipped);
    return builder_.select(builder_.get(guard.condition), ifRun, ifSkipped);
  }

  ir::Value laneBit() {
    return builder_.shl(builder_.constant(builder_.maskType(), 1), builder_.get(lane_));
  }

  bool isCheapAndHarmless(BlockId block) const {
    constexpr size_t kMaxOperations = 32;
    const std::vector<ir::Operation>& operations = function_.blocks[block].operations;
    size_t entrances = 0;
    for (BlockId at = region_.first; at <= region_.last; ++at) {
      entrances += std::ranges::count(function_.blocks[at].successors, block);
    }
    return region_.contains(block) && entrances == 1 && operations.size() <= kMaxOperations &&
           std::ranges::none_of(operations, [](const ir::Operation& operation) {
             return operation.opcode == Opcode::Load &&
                    !(operation.access.perWave && operation.access.space == ir::Space::Argument);
           });
  }

  /// A branch on data is mispredicted often, so a short block that it guards runs in any case.
  void predicateGuardedBlock(BlockId block) {
    const std::vector<BlockId> next = function_.blocks[block].successors;
    for (size_t side = 0; next.size() == 2 && side < 2; ++side) {
      const std::vector<BlockId>& after = function_.blocks[next[side]].successors;
      if (after != std::vector{next[1 - side]} || !isCheapAndHarmless(next[side])) continue;
      const ir::Value condition = function_.blocks[block].operations.back().operands[0];
      function_.blocks[block].operations.pop_back();
      function_.blocks[block].successors.clear();
      guards_[next[side]] = {builder_.newVariable(Type::B1), side == 0};
      decisions_[block] = {condition, next[side]};
      return;
    }
  }

  void narrowBlock(BlockId block) {
    builder_.moveTo(block);
    for (ir::Operation& operation : std::exchange(function_.blocks[block].operations, {})) {
      const Opcode opcode = operation.opcode;
      if (opcode == Opcode::Get || opcode == Opcode::Set) {
        const ir::Variable original = function_.variables[operation.immediate];
        const auto [copy, isNew] = copies_.try_emplace(original.id);
        if (isNew) copy->second.variable = builder_.newVariable(original.type);
        copy->second.isWritten |= opcode == Opcode::Set;
        operation.immediate = copy->second.variable.id;
        if (opcode == Opcode::Set && guards_.contains(block)) {
          operation.operands[0] =
              guarded(block, operation.operands[0], builder_.get(copy->second.variable));
        }
      } else if (opcode == Opcode::Store || (opcode == Opcode::Load && !operation.access.perWave)) {
        const ir::Value own = laneBit();
        operation.operands.push_back(
            guards_.contains(block) ? guarded(block, own, builder_.constant(own.type, 0)) : own);
      } else if (opcode == Opcode::Special && operation.results[0].shape == ir::Shape::PerLane) {
        const ir::Value all = builder_.special(static_cast<ir::Special>(operation.immediate));
        operation = {.opcode = Opcode::Permute,
                     .operands = {all, builder_.get(lane_)},
                     .results = operation.results};
      }
      function_.blocks[block].operations.push_back(std::move(operation));
    }
    if (const auto found = decisions_.find(block); found != decisions_.end()) {
      builder_.set(guards_.at(found->second.guardedBlock).condition, found->second.condition);
      builder_.jump(found->second.guardedBlock);
    }
    for (size_t edge = 0; edge < function_.blocks[block].successors.size(); ++edge) {
      const BlockId target = function_.blocks[block].successors[edge];
      if (region_.contains(target)) continue;
      const BlockId leaving = builder_.newBlock();
      function_.blocks[block].successors[edge] = leaving;
      exits_[target].push_back(leaving);
    }
  }

  void pickLane(BlockId pick) {
    builder_.moveTo(pick);
    ir::Value lane = builder_.pure(Opcode::TrailingZeros, {builder_.get(waiting_)});
    if (lane.type == Type::B64) lane = builder_.truncate(lane);
    builder_.set(lane_, lane);
    for (const auto& [original, copy] : copies_) {
      builder_.set(copy.variable, builder_.permute(builder_.get(copy.onEntry), lane));
    }
    builder_.jump(region_.first);
  }

  /// Writes the lane's results back, takes the next lane, and at last sends each to its exit.
  void collect(BlockId pick) {
    const BlockId collecting = builder_.newBlock();
    for (const auto& [target, edges] : exits_) {
      for (const BlockId leaving : edges) {
        builder_.moveTo(leaving);
        builder_.set(ownExit_, builder_.b32(target));
        builder_.jump(collecting);
      }
    }
    builder_.moveTo(collecting);
    const ir::Value isOwn = builder_.laneBit(laneBit());
    const auto writeBack = [&](ir::Variable to, ir::Variable from) {
      builder_.set(to, builder_.select(isOwn, builder_.get(from), builder_.get(to)));
    };
    for (const auto& [original, copy] : copies_) {
      if (copy.isWritten) writeBack(function_.variables[original], copy.variable);
    }
    writeBack(exit_, ownExit_);
    const ir::Value left = builder_.bitXor(builder_.get(waiting_), laneBit());
    builder_.set(waiting_, left);
    const BlockId latch = builder_.newBlock();
    BlockId dispatch = builder_.newBlock();
    builder_.branch(builder_.ne(left, uint64_t{0}), latch, dispatch);
    builder_.moveTo(latch);
    builder_.jump(pick);

    for (const auto& [target, edges] : exits_) {
      builder_.moveTo(dispatch);
      if (target == exits_.rbegin()->first) {
        builder_.jump(target);
      } else {
        dispatch = builder_.newBlock();
        builder_.branch(builder_.eq(builder_.get(exit_), target), target, dispatch);
      }
    }
  }

  ir::Function& function_;
  ir::Builder builder_;
  Region region_;
  ir::Variable waiting_;
  ir::Variable lane_;
  ir::Variable ownExit_;
  ir::Variable exit_;
  std::map<uint32_t, Copy> copies_;
  std::map<BlockId, Guard> guards_;
  std::map<BlockId, Decision> decisions_;
  std::map<BlockId, std::vector<BlockId>> exits_;
};

}  // namespace

void serialise(ir::Function& flat, unsigned lanes, const std::vector<Region>& regions) {
  // From the back, so that the earlier regions keep their numbers.
  for (auto region = regions.rbegin(); region != regions.rend(); ++region) {
    Serialiser(flat, lanes, *region).run();
  }
}

}  // namespace lockstep::jit
