#include "tools/check/races/value_flow.h"

#include <algorithm>

#include "tools/check/slicer.h"

namespace lockstep::check {
namespace {

using ir::Opcode;
using ir::OpcodeClass;
using ir::Operation;

bool isWatchedSpace(ir::Space space) {
  return space == ir::Space::Global || space == ir::Space::Shared;
}

bool crossesLanes(const Operation& operation) {
  return classOf(operation) == OpcodeClass::CrossLane ||
         classOf(operation) == OpcodeClass::Matrix || operation.opcode == Opcode::Meet;
}

/// Whether its operands matter whatever happens later.
bool isEffect(const Operation& operation) {
  const Opcode opcode = operation.opcode;
  if (opcode == Opcode::Load || opcode == Opcode::Meet || opcode == Opcode::Mark) return false;
  return opcode == Opcode::SetActive || classOf(operation) >= OpcodeClass::Memory;
}

bool isWatchedWrite(const Operation& operation) {
  return (operation.opcode == Opcode::Store || operation.opcode == Opcode::Atomic) &&
         isWatchedSpace(operation.access.space);
}

/// Whether the ways from a block's branch meet again having only computed, as in a maths library.
bool onlyChoosesValues(const ir::Function& function, ir::BlockId branching) {
  std::set<ir::BlockId> ahead{branching};
  do {
    const ir::BlockId next = ahead.extract(ahead.begin()).value();
    const ir::BasicBlock& block = function.blocks[next];
    const auto body = std::span(block.operations).first(block.operations.size() - 1);
    if (block.successors.empty() || std::ranges::min(block.successors) <= next ||
        (next != branching && std::ranges::any_of(body, isEffect)))
      return false;
    ahead.insert(block.successors.begin(), block.successors.end());
  } while (ahead.size() > 1);
  return true;
}

}  // namespace

ValueFlow::ValueFlow(const ir::Program& program, const Plan& plan) {
  for (const ir::Function& function : program.functions) study(function, plan);
}

std::span<const ValueFlow::Store> ValueFlow::storesOf(uint16_t load) const {
  const auto found = stores_.find(load);
  return found != stores_.end() ? found->second : std::span<const Store>();
}

void ValueFlow::study(const ir::Function& function, const Plan& plan) {
  const auto placeOf = [&](const Operation& access) {
    return plan.site(plan.watchOf(access).tag).place;
  };
  std::vector<ir::Value> effects;
  std::vector<ir::Value> choices;  // Any store may hold a value that these have chosen.
  std::map<uint16_t, std::vector<ir::Value>> stored;
  std::vector<const Operation*> exchanges;
  for (ir::BlockId block = 0; block < function.blocks.size(); ++block) {
    for (const Operation& operation : function.blocks[block].operations) {
      if (crossesLanes(operation)) exchanges.push_back(&operation);
      if (!isEffect(operation)) continue;
      const bool chooses = operation.opcode == Opcode::Branch && onlyChoosesValues(function, block);
      std::vector<ir::Value>& roots = isWatchedWrite(operation) ? stored[placeOf(operation)]
                                      : chooses                 ? choices
                                                                : effects;
      roots.insert(roots.end(), operation.operands.begin(), operation.operands.end());
    }
  }

  const Slicer slicer(function);
  const auto sourcesOf = [&](const std::vector<ir::Value>& roots) {
    return slicer.slice(roots, [](const Operation&, size_t) { return true; }).operations;
  };
  const auto loadsAmong = [&](const auto& operations) {
    std::set<uint16_t> places;
    for (const Operation* operation : operations) {
      if (operation->opcode == Opcode::Load && plan.watchOf(*operation).before)
        places.insert(placeOf(*operation));
    }
    return places;
  };
  const auto isButterfly = [&](const Operation* operation) {
    return operation->opcode == Opcode::Permute &&
           std::ranges::count(sourcesOf({operation->operands[1]}), Opcode::Xor,
                              &Operation::opcode) != 0;
  };
  alwaysUsed_.merge(loadsAmong(sourcesOf(effects)));
  for (auto& [place, roots] : stored) {
    if (std::ranges::any_of(sourcesOf(roots), isButterfly)) reductions_.insert(place);
    roots.insert(roots.end(), choices.begin(), choices.end());
    const auto sources = sourcesOf(roots);
    std::vector<ir::Value> exchanged;
    for (const Operation* exchange : exchanges) {
      if (sources.contains(exchange))
        exchanged.insert(exchanged.end(), exchange->operands.begin(), exchange->operands.end());
    }
    const std::set<uint16_t> ofAnyLane = loadsAmong(sourcesOf(exchanged));
    for (const uint16_t load : loadsAmong(sources))
      stores_[load].push_back({place, ofAnyLane.contains(load)});
  }
}

}  // namespace lockstep::check
