#include "virtual_gpu/jit/graph/liveness.h"

#include <algorithm>

namespace lockstep::jit {

using ir::BlockId;
using ir::Opcode;

Liveness findLiveVariables(const ir::Function& flat, ir::Divergence divergence) {
  const uint32_t maskVariable = flat.variables.size();
  std::vector<std::vector<BlockId>> writers(maskVariable + 1);
  std::vector<std::vector<uint32_t>> liveIn(flat.blocks.size());
  std::vector<std::vector<BlockId>> predecessors(flat.blocks.size());
  for (BlockId block = 0; block < flat.blocks.size(); ++block) {
    for (const BlockId next : flat.blocks[block].successors) predecessors[next].push_back(block);
  }
  std::vector<std::vector<BlockId>> readers(writers.size());
  for (BlockId block = 0; block < flat.blocks.size(); ++block) {
    const auto writes = [&](uint32_t variable) {
      return !writers[variable].empty() && writers[variable].back() == block;
    };
    const auto read = [&](uint32_t variable) {
      if (!writes(variable)) readers[variable].push_back(block);
    };
    const auto write = [&](uint32_t variable) {
      if (!writes(variable)) writers[variable].push_back(block);
    };
    if (divergence == ir::Divergence::ByMask) read(maskVariable);
    for (const ir::Operation& operation : flat.blocks[block].operations) {
      if (operation.opcode == Opcode::Get || merges(flat, divergence, operation))
        read(operation.immediate);
      if (operation.opcode == Opcode::Set || operation.opcode == Opcode::SetAllLanes) {
        write(operation.immediate);
      }
      if (operation.opcode == Opcode::SetActive) write(maskVariable);
    }
  }

  for (uint32_t variable = 0; variable < readers.size(); ++variable) {
    std::vector<BlockId>& pending = readers[variable];
    while (!pending.empty()) {
      const BlockId block = pending.back();
      pending.pop_back();
      if (!liveIn[block].empty() && liveIn[block].back() == variable) continue;
      liveIn[block].push_back(variable);
      for (const BlockId before : predecessors[block]) {
        if (!std::ranges::binary_search(writers[variable], before)) pending.push_back(before);
      }
    }
  }
  return {std::move(writers), std::move(liveIn)};
}

}  // namespace lockstep::jit
