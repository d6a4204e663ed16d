#include "tools/check/slicer.h"

#include <algorithm>

namespace lockstep::check {
namespace {

using ir::Opcode;

uint64_t keyOf(ir::BlockId block, uint64_t variable) { return uint64_t{block} << 32 | variable; }

bool hidesItsSource(const ir::Operation& operation) {
  return operation.opcode == Opcode::Call || operation.opcode == Opcode::CallIndirect ||
         (operation.opcode == Opcode::Load && operation.access.space == ir::Space::Local);
}

}  // namespace

Slicer::Slicer(const ir::Function& function)
    : function_(function),
      definitions_(function.valueCount),
      predecessors_(function.blocks.size()) {
  for (ir::BlockId block = 0; block < function.blocks.size(); ++block) {
    for (const ir::BlockId next : function.blocks[block].successors)
      predecessors_[next].push_back(block);
    for (const ir::Operation& operation : function.blocks[block].operations) {
      for (const ir::Value result : operation.results)
        definitions_[result.id] = {&operation, block};
      const uint64_t key = keyOf(block, operation.immediate);
      if (operation.opcode == Opcode::Set || operation.opcode == Opcode::SetAllLanes) {
        lastSets_[key] = &operation;
      } else if (operation.opcode == Opcode::Get && lastSets_.contains(key)) {
        definitions_[operation.results[0].id].earlierSet = lastSets_[key];
      }
    }
  }
}

Slice Slicer::slice(std::vector<ir::Value> roots, const Follow& follow) const {
  Slice found;
  std::unordered_set<uint64_t> visited;
  std::vector<const ir::Operation*> sets;
  while (!roots.empty()) {
    const auto& [operation, block, earlierSet] = definitions_[roots.back().id];
    roots.pop_back();
    if (!found.operations.insert(operation).second) continue;
    found.escapes |= hidesItsSource(*operation);
    for (size_t index = 0; index < operation->operands.size(); ++index) {
      if (follow(*operation, index)) roots.push_back(operation->operands[index]);
    }
    if (operation->opcode != Opcode::Get) continue;

    sets.assign(earlierSet != nullptr ? 1 : 0, earlierSet);
    if (sets.empty()) findSets(block, operation->immediate, visited, sets);
    found.escapes |=
        std::ranges::count(function_.parameters, operation->immediate, &ir::Variable::id) != 0;
    for (const ir::Operation* set : sets) {
      if (found.operations.insert(set).second) roots.push_back(set->operands[0]);
    }
  }
  return found;
}

void Slicer::findSets(ir::BlockId block, uint64_t variable, std::unordered_set<uint64_t>& visited,
                      std::vector<const ir::Operation*>& sets) const {
  std::vector<ir::BlockId> pending = predecessors_[block];
  while (!pending.empty()) {
    const ir::BlockId earlier = pending.back();
    pending.pop_back();
    if (!visited.insert(keyOf(earlier, variable)).second) continue;
    if (const auto set = lastSets_.find(keyOf(earlier, variable)); set != lastSets_.end()) {
      sets.push_back(set->second);
    } else {
      pending.insert(pending.end(), predecessors_[earlier].begin(), predecessors_[earlier].end());
    }
  }
}

}  // namespace lockstep::check
