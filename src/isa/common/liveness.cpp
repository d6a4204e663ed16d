#include "isa/common/liveness.h"

#include <utility>

namespace lockstep::isa {

std::vector<RegisterSet> findLiveRegisters(
    const FlowGraph& graph, std::span<const RegisterUse> uses, size_t registers,
    const std::function<void(uint32_t, const RegisterSet&)>& visit) {
  std::vector<RegisterSet> atStart(graph.blocks.size(), RegisterSet(registers));
  const auto walkBack = [&](const InspectedBlock& block, bool visits) {
    RegisterSet live(registers);
    for (const uint32_t successor : block.successors) live.insertAll(atStart[successor]);
    for (uint32_t index = block.end; index-- > block.first;) {
      if (!uses[index].conditional) {
        for (const uint32_t written : uses[index].writes) live.erase(written);
      }
      for (const uint32_t read : uses[index].reads) live.insert(read);
      if (visits) visit(index, live);
    }
    return live;
  };
  for (bool changed = true; std::exchange(changed, false);) {
    for (size_t block = graph.blocks.size(); block-- > 0;) {
      RegisterSet live = walkBack(graph.blocks[block], false);
      changed |= live != atStart[block];
      atStart[block] = std::move(live);
    }
  }
  for (const InspectedBlock& block : graph.blocks) walkBack(block, true);
  return atStart;
}

}  // namespace lockstep::isa
