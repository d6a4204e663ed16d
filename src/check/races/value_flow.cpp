#include "check/races/value_flow.h"

#include <algorithm>

#include "check/slicer.h"

namespace lockstep::check {
namespace {

using ir::Opcode;
using ir::OpcodeClass;
using ir::Operation;

bool isWatchedSpace(ir::Space space) {
  return space == ir::Space::Global || space == ir::Space::Shared;
}

bool crossesLanes(const Operation* operation) {
  return classOf(*operation) == OpcodeClass::CrossLane || operation->opcode == Opcode::Meet;
}

/// Whether its operands matter whatever happens later.
bool isEffect(const Operation& operation) {
  if (operation.opcode == Opcode::Load || operation.opcode == Opcode::Meet) return false;
  return operation.opcode == Opcode::SetActive || classOf(operation) >= OpcodeClass::Memory;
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
  std::map<uint16_t, std::vector<ir::Value>> stored;
  for (const ir::BasicBlock& block : function.blocks) {
    for (const Operation& operation : block.operations) {
      if (!isEffect(operation)) continue;
      const bool isStore =
          operation.opcode == Opcode::Store && isWatchedSpace(operation.access.space);
      std::vector<ir::Value>& roots = isStore ? stored[placeOf(operation)] : effects;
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
  for (const auto& [place, roots] : stored) {
    const auto sources = sourcesOf(roots);
    const Store store{place, std::ranges::any_of(sources, crossesLanes)};
    if (std::ranges::any_of(sources, isButterfly)) reductions_.insert(place);
    for (const uint16_t load : loadsAmong(sources)) stores_[load].push_back(store);
  }
}

}  // namespace lockstep::check
