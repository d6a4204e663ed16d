// What can be said of an instruction from its own encoding.
#include <fmt/core.h>

#include <algorithm>

#include "isa/amdgpu/inspect/code.h"
#include "support/text.h"

namespace lockstep::isa {
namespace {

using amdgpu::Format;
using amdgpu::Instruction;

void markClause(const MachineCode& code, uint32_t index, std::vector<InspectionNote>& notes) {
  const Instruction& clause = code.instructions[index];
  if (clause.name != "s_clause") return;
  const size_t last = std::min<size_t>(index + clause.bits(0, 6) + 1, code.instructions.size() - 1);
  Indices members;
  while (index < last) members.push_back(++index);
  notes.push_back(
      {"clause", fmt::format("the next {} instructions issue together", members.size()), members});
}

void markWidth(const Instruction& instruction, std::vector<InspectionNote>& notes) {
  const std::string_view name = instruction.name;
  if (!contains(name, "_load_") && !contains(name, "_store_")) return;
  const std::string_view type = name.substr(name.rfind('_') + 1);
  const unsigned bits =
      type.starts_with('b') ? parseInteger<unsigned>(type.substr(1)).value_or(0) : 0;
  if (contains(name, "_2addr_")) {
    notes.push_back({"merged", fmt::format("two {}-byte accesses in one instruction", bits / 8)});
  } else if (bits > 32) {
    notes.push_back({"merged", fmt::format("{} adjacent words in one access", bits / 32)});
  }
}

void markCacheControls(const Instruction& instruction, std::vector<InspectionNote>& notes) {
  if (contains(instruction.text, " glc")) {
    const char* meaning = contains(instruction.name, "_atomic_") ? "returns the old value"
                          : contains(instruction.name, "_store_")
                              ? "no effect, since stores always reach L2"
                              : "misses the caches before L2, to see other CUs' stores";
    notes.push_back({"cache", fmt::format("glc: {}", meaning)});
  }
  if (contains(instruction.text, " slc")) {
    notes.push_back({"cache", "slc: streams through L2, first to be evicted"});
  }
  if (contains(instruction.text, " dlc")) {
    notes.push_back({"cache", "dlc: not kept in the Infinity Cache"});
  }
}

/// A VOPD pair has rules of its own, which the assembler enforces.
void markBanks(const Instruction& instruction, std::vector<InspectionNote>& notes) {
  constexpr unsigned kBanks = 4;
  if (!isVectorAlu(instruction) || instruction.format == Format::Vopd) return;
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
