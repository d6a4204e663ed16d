#include "isa/amdgpu/inspect/code.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/amdgpu/waterfalls.h"
#include "support/text.h"

namespace lockstep::isa {
namespace {

using amdgpu::Instruction;

/// The returns that a wave can reach from `entry`, without following calls.
Indices returnsFrom(uint32_t entry, std::span<const Instruction> instructions,
                    std::span<const Indices> edges) {
  Indices returns;
  std::set<uint32_t> seen{entry};
  for (Indices pending{entry}; !pending.empty();) {
    const uint32_t index = pending.back();
    pending.pop_back();
    if (instructions[index].flow == amdgpu::Flow::IndirectJump && edges[index].empty()) {
      returns.push_back(index);
    }
    for (const uint32_t next : edges[index]) {
      if (seen.insert(next).second) pending.push_back(next);
    }
  }
  return returns;
}

}  // namespace

MachineCode listMachineCode(const amdgpu::CodeObject& object, const amdgpu::KernelEntry& kernel) {
  const amdgpu::ReachableCode reachable = findReachableCode(object, kernel);
  std::vector<Instruction> instructions;
  instructions.reserve(reachable.instructions.size());
  for (const auto& [address, each] : reachable.instructions) instructions.push_back(each);
  std::ranges::rotate(instructions,
                      std::ranges::find(instructions, reachable.entry, &Instruction::address));
  std::map<uint64_t, uint32_t> indices;
  for (const Instruction& each : instructions) indices.emplace(each.address, indices.size());
  const auto indicesOf = [&](const auto& addresses) {
    Indices found;
    for (const uint64_t address : addresses) {
      if (indices.contains(address)) found.push_back(indices[address]);
    }
    return found;
  };

  std::vector<Indices> edges(instructions.size());
  std::ranges::transform(instructions, edges.begin(), [&](const Instruction& each) {
    return indicesOf(reachable.successors(each));
  });
  std::vector<Indices> withCalls = edges;
  std::map<uint32_t, Indices> returns;
  std::map<uint32_t, uint32_t> knownCallees;
  for (uint32_t index = 0; index < instructions.size(); ++index) {
    if (!isCall(instructions[index])) continue;
    const auto known = reachable.targets.find(instructions[index].address);
    const Indices callees = indicesOf(known == reachable.targets.end() ? reachable.indirectTargets
                                                                       : std::set{known->second});
    if (callees.empty()) continue;
    if (known != reachable.targets.end()) knownCallees[index] = callees.front();
    withCalls[index] = callees;
    for (const uint32_t callee : callees) {
      if (!returns.contains(callee)) returns[callee] = returnsFrom(callee, instructions, edges);
      for (const uint32_t back : returns[callee]) {
        withCalls[back].insert(withCalls[back].end(), edges[index].begin(), edges[index].end());
      }
    }
  }
  std::vector<IndexedWaterfall> waterfalls;
  for (const amdgpu::Waterfall& loop : findWaterfalls(reachable))
    waterfalls.push_back({indices[loop.header], indices[loop.retire], indices[loop.repeat]});
  return {std::move(instructions), FlowGraph(std::move(edges)), FlowGraph(std::move(withCalls)),
          std::move(knownCallees), std::move(waterfalls)};
}

bool waitsForVectorAlu(const Instruction& instruction) {
  return instruction.is(Role::WaitForDependencies) && instruction.fields.vectorAluCount == 0;
}

std::string addressesOf(const MachineCode& code, const Indices& indices) {
  constexpr size_t kMostNamed = 4;
  std::vector<std::string> names;
  for (const uint32_t index : std::span(indices).first(std::min(indices.size(), kMostNamed))) {
    names.push_back(fmt::format("{:#x}", code.instructions[index].address));
  }
  const size_t more = indices.size() - names.size();
  return join(names, ", ") + (more == 0 ? "" : fmt::format(" and {} more", more));
}

}  // namespace lockstep::isa
