// Threads that leave a loop only to exit do so at once, lest a barrier wait for them. Where nothing
// waits, they may as well leave it the usual way, which lets the loop run one lane at a time.
#include <algorithm>
#include <numeric>

#include "virtual_gpu/jit/graph/passes.h"

namespace lockstep::jit {

void sinkExits(const ir::Program& program, ir::Function& flat) {
  const auto waits = [](const ir::Operation& operation) {
    return ir::classOf(operation) == ir::OpcodeClass::Wait || operation.opcode == ir::Opcode::Unit;
  };
  if (std::ranges::any_of(flat.blocks, [&](const ir::BasicBlock& block) {
        return std::ranges::any_of(block.operations, waits);
      }))
    return;
  std::vector<bool> sinks(flat.blocks.size());
  for (const ir::Loop& loop : ir::findLoops(program, flat)) {
    if (loop.polls) return;
    for (BlockId at = loop.header; at < loop.latch; ++at) {
      const std::vector<ir::Operation>& operations = flat.blocks[at].operations;
      sinks[at] = operations.size() == 1 && operations[0].opcode == ir::Opcode::Exit;
    }
  }
  std::vector<BlockId> order(sinks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](BlockId at) { return std::pair<bool, BlockId>(sinks[at], at); });
  reorderBlocks(flat, order);
}

}  // namespace lockstep::jit
