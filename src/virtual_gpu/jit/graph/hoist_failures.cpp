// Compilers put the code of a failed assertion last. Lanes that went there would wait until the
// others had run the whole kernel, and every barrier would have to allow for them.
#include <algorithm>
#include <numeric>

#include "ir/failures.h"
#include "virtual_gpu/jit/graph/passes.h"

namespace lockstep::jit {
namespace {

/// For each block, the last block of the outermost loop around it, or itself.
std::vector<BlockId> findLoopEnds(const ir::Function& flat) {
  std::vector<BlockId> ends(flat.blocks.size());
  for (BlockId at = 0; at < ends.size(); ++at) {
    ends[at] = at;
    for (const BlockId next : flat.blocks[at].successors) {
      if (next <= at) std::fill(ends.begin() + next, ends.begin() + at, at);
    }
  }
  return ends;
}

}  // namespace

void hoistFailures(ir::Function& flat) {
  std::vector<bool> doomed = ir::findDoomedBlocks(flat);
  doomed[0] = false;
  const std::vector<BlockId> loopEnds = findLoopEnds(flat);
  // A loop moves whole or not at all.
  std::vector<bool> staysByLoopEnd(doomed.size());
  for (BlockId at = 0; at < doomed.size(); ++at) {
    if (!doomed[at]) staysByLoopEnd[loopEnds[at]] = true;
  }
  // A doomed block goes behind the last of the other blocks that lead to it, and their loops.
  std::vector<BlockId> behind(flat.blocks.size());
  for (BlockId at = 0; at < behind.size(); ++at) {
    const bool moves = !staysByLoopEnd[loopEnds[at]];
    if (!moves) behind[at] = at;
    for (const BlockId next : flat.blocks[at].successors) {
      if (next > at) behind[next] = std::max(behind[next], moves ? behind[at] : loopEnds[at]);
    }
  }
  std::vector<BlockId> order(behind.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](BlockId at) { return std::pair(behind[at], at); });
  reorderBlocks(flat, order);
}

}  // namespace lockstep::jit
