// A loop may only be entered at its header. So where lanes stand inside one, what is left of their
// trip is copied in front of it.
#include <map>
#include <utility>

#include "ir/builder.h"
#include "virtual_gpu/jit/graph/passes.h"

namespace lockstep::jit {
namespace {

class Reenterer {
 public:
  Reenterer(ir::Function& flat, const ir::Program& program)
      : flat_(flat),
        program_(program),
        old_(std::exchange(flat.blocks, {})),
        builder_(flat, program.lanes),
        latches_(old_.size() + 1, kNone),
        copies_(old_.size(), kNone) {
    for (BlockId at = 0; at < old_.size(); ++at) {
      for (const BlockId next : old_[at].successors) {
        if (next <= at) latches_[next] = at;
      }
    }
  }

  void run(std::span<const engine::Standpoint> standpoints, std::span<const BlockId> blocks) {
    const bool byMask = program_.divergence == ir::Divergence::ByMask;
    const ir::Shape shape = byMask ? ir::Shape::PerWave : ir::Shape::PerLane;
    const ir::Variable index = builder_.newVariable(Type::B32, shape);
    const ir::Variable active = builder_.newVariable(builder_.maskType(), shape);
    flat_.parameters = {index, active};
    if (byMask) builder_.setActive(builder_.laneBit(builder_.get(active)));
    for (size_t at = 0; at < standpoints.size(); ++at) {
      const BlockId landing = builder_.newBlock();
      const BlockId next = builder_.newBlock();
      builder_.branch(builder_.eq(builder_.get(index), at), landing, next);
      builder_.moveTo(landing);
      if (const std::optional<uint32_t> barrier = standpoints[at].barrier) {
        const engine::Spot spot = standpoints[at].path.back();
        const ir::BasicBlock& source = program_.functions[spot.function].blocks[spot.block];
        builder_.setOrigin(source.operations[spot.operation - 1].origin);
        builder_.barrier(builder_.b32(*barrier), builder_.b32(0), builder_.b1(false));
      }
      builder_.jump(kNone);
      openEdges_.emplace(blocks[at], Edge{landing, 0});
      builder_.moveTo(next);
    }
    builder_.exit();
    copyRange(0, old_.size() - 1);
  }

 private:
  using Edge = std::pair<BlockId, size_t>;

  void copyRange(BlockId first, BlockId last) {
    for (BlockId at = first; at <= last; ++at) {
      if (const BlockId latch = latches_[at + 1]; latch != kNone) {
        const auto inside = openEdges_.upper_bound(at);
        if (inside != openEdges_.end() && inside->first <= latch) copyRange(at + 1, latch);
      }
      if (openEdges_.contains(at)) copyBlock(at);
    }
  }

  void copyBlock(BlockId at) {
    const BlockId copy = copies_[at] = flat_.blocks.size();
    flat_.blocks.push_back(old_[at]);
    while (const auto edge = openEdges_.extract(at))
      flat_.blocks[edge.mapped().first].successors[edge.mapped().second] = copy;
    for (size_t edge = 0; edge < old_[at].successors.size(); ++edge) {
      const BlockId next = old_[at].successors[edge];
      if (next <= at && copies_[next] != kNone) {
        flat_.blocks[copy].successors[edge] = copies_[next];
      } else {
        // The rest of a trip goes on to the preheader.
        openEdges_.emplace(next <= at ? next - 1 : next, Edge{copy, edge});
      }
    }
  }

  ir::Function& flat_;
  const ir::Program& program_;
  std::vector<ir::BasicBlock> old_;
  ir::Builder builder_;
  std::vector<BlockId> latches_;            ///< By header.
  std::vector<BlockId> copies_;             ///< The latest of each old block.
  std::multimap<BlockId, Edge> openEdges_;  ///< By the old block that they lead to.
};

}  // namespace

void enterAtStandpoints(Flattened& flat, const ir::Program& program,
                        std::span<const engine::Standpoint> standpoints) {
  Reenterer(flat.function, program).run(standpoints, flat.standpoints);
}

}  // namespace lockstep::jit
