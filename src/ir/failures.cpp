#include "ir/failures.h"

#include <algorithm>

namespace lockstep::ir {

bool isDeadEnd(const Operation& operation, const std::vector<bool>& neverReturns) {
  switch (operation.opcode) {
    case Opcode::Trap:
      return true;
    case Opcode::Service:
      return operation.immediate == static_cast<uint64_t>(Service::AssertFailed);
    case Opcode::Call:
      return !neverReturns.empty() && neverReturns[operation.immediate];
    default:
      return false;
  }
}

std::vector<bool> findDoomedBlocks(const Function& function,
                                   const std::vector<bool>& neverReturns) {
  std::vector<std::vector<BlockId>> predecessors(function.blocks.size());
  std::vector<BlockId> pending;
  for (BlockId at = 0; at < function.blocks.size(); ++at) {
    if (function.blocks[at].successors.empty()) pending.push_back(at);
    for (const BlockId next : function.blocks[at].successors) predecessors[next].push_back(at);
  }
  std::vector<bool> doomed(function.blocks.size(), true);
  std::vector<bool> seen(function.blocks.size());
  const auto stops = [&](const Operation& operation) { return isDeadEnd(operation, neverReturns); };
  while (!pending.empty()) {
    const BlockId at = pending.back();
    pending.pop_back();
    if (seen[at]) continue;
    seen[at] = true;
    if (std::ranges::any_of(function.blocks[at].operations, stops)) continue;
    doomed[at] = false;
    pending.insert(pending.end(), predecessors[at].begin(), predecessors[at].end());
  }
  return doomed;
}

std::vector<Variable> variablesReadFrom(const Function& function, BlockId block) {
  std::vector<bool> isRead(function.variables.size());
  std::vector<bool> seen(function.blocks.size());
  for (std::vector<BlockId> pending{block}; !pending.empty();) {
    const BasicBlock& next = function.blocks[pending.back()];
    const bool isNew = !seen[pending.back()];
    seen[pending.back()] = true;
    pending.pop_back();
    if (!isNew) continue;
    for (const Operation& operation : next.operations) {
      if (operation.opcode == Opcode::Get) isRead[operation.immediate] = true;
    }
    pending.insert(pending.end(), next.successors.begin(), next.successors.end());
  }
  std::vector<Variable> variables = function.variables;
  std::erase_if(variables, [&](Variable variable) { return !isRead[variable.id]; });
  return variables;
}

}  // namespace lockstep::ir
