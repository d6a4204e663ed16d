// What can be said of an instruction from its own encoding.
#include <fmt/core.h>

#include <algorithm>

#include "isa/amdgpu/inspect/code.h"
#include "support/text.h"

namespace lockstep::isa {
namespace {

using amdgpu::Format;
using amdgpu::Instruction;
using Access = amdgpu::Traits::Access;

void markClause(const MachineCode& code, uint32_t index, std::vector<InspectionNote>& notes) {
  const Instruction& clause = code.instructions[index];
  if (!clause.is(Role::Clause)) return;
  const size_t last =
      std::min<size_t>(index + clause.fields.count + 1, code.instructions.size() - 1);
  Indices members;
  while (index < last) members.push_back(++index);
  notes.push_back(
      {"clause", fmt::format("the next {} instructions issue together", members.size()), members});
}

void markWidth(const Instruction& instruction, std::vector<InspectionNote>& notes) {
  const Access access = instruction.traits.access;
  if (access != Access::Load && access != Access::Store) return;
  const unsigned bits = instruction.traits.bits;
  if (instruction.traits.twoAddresses) {
    notes.push_back({"merged", fmt::format("two {}-byte accesses in one instruction", bits / 8)});
  } else if (bits > 32) {
    notes.push_back({"merged", fmt::format("{} adjacent words in one access", bits / 32)});
  }
}

void markScope(const Instruction& instruction, std::vector<InspectionNote>& notes) {
  const Access access = instruction.traits.access;
  if (access != Access::None && instruction.fields.glc != 0) {
    notes.push_back({"cache", access == Access::Atomic
                                  ? "returns the old value"
                                  : "goes past the caches that lie inside its scope"});
  }
  if (instruction.fields.slc != 0) notes.push_back({"cache", "non-temporal: first to be evicted"});
}

void markCacheControls(const Instruction& instruction, std::vector<InspectionNote>& notes) {
  if (instruction.generation == amdgpu::Generation::Gfx9 ||
      instruction.generation == amdgpu::Generation::Gfx12)
    return markScope(instruction, notes);
  if (instruction.fields.glc != 0) {
    const char* meaning = instruction.traits.access == Access::Atomic ? "returns the old value"
                          : instruction.traits.access == Access::Store
                              ? "no effect, since stores always reach L2"
                              : "misses the caches before L2, to see other CUs' stores";
    notes.push_back({"cache", fmt::format("glc: {}", meaning)});
  }
  if (instruction.fields.slc != 0) {
    notes.push_back({"cache", "slc: streams through L2, first to be evicted"});
  }
  if (instruction.fields.dlc != 0) {
    notes.push_back({"cache", "dlc: not kept in the Infinity Cache"});
  }
}

/// A VOPD pair has rules of its own, which the assembler enforces.
void markBanks(const Instruction& instruction, std::vector<InspectionNote>& notes) {
  constexpr unsigned kBanks = 4;
  if (!instruction.isVectorAlu() || instruction.format == Format::Vopd ||
      instruction.generation == amdgpu::Generation::Gfx9)
    return;
  std::array<std::set<unsigned>, kBanks> banks;
  for (const amdgpu::RegisterOperand& operand : instruction.registers) {
    if (operand.written || !operand.isVector() || operand.count > 2) continue;
    banks[operand.first % kBanks].insert(operand.first - amdgpu::kFirstVgpr);
  }
  for (unsigned bank = 0; bank < kBanks; ++bank) {
    if (banks[bank].size() < 2) continue;
    std::vector<std::string> names;
    for (const unsigned vgpr : banks[bank]) names.push_back(fmt::format("v{}", vgpr));
    notes.push_back({"bank", fmt::format("{} share VGPR bank {}", join(names, ", "), bank)});
  }
}

}  // namespace

void markEncodings(const MachineCode& code, Listing listing) {
  for (uint32_t index = 0; index < listing.size(); ++index) {
    const Instruction& instruction = code.instructions[index];
    std::vector<InspectionNote>& notes = listing[index].notes;
    markClause(code, index, notes);
    markWidth(instruction, notes);
    markCacheControls(instruction, notes);
    markBanks(instruction, notes);
    if (instruction.format == Format::Scratch) {
      notes.push_back({"scratch", "scratch memory: a spill, or a variable on the stack"});
    }
    if (instruction.format == Format::Vopd) {
      notes.push_back({"vopd", "VOPD pair: two operations in one instruction"});
    }
  }
}

}  // namespace lockstep::isa
