#include "tools/profile/listing.h"

#include <set>

#include "support/library_files.h"

namespace lockstep::profile {
namespace {

/// A compiler drops the line of an instruction that it moves or merges. One that stands amid the
/// instructions of a single line is taken for that line's.
void fillGapsWithinLines(std::vector<ListedInstruction>& instructions) {
  const ListedInstruction* last = nullptr;
  for (ListedInstruction& each : instructions) {
    if (each.source.line == 0) continue;
    if (last != nullptr && last->source.line == each.source.line &&
        last->source.file == each.source.file) {
      for (ListedInstruction* gap = &each - 1; gap != last; --gap) gap->source = each.source;
    }
    last = &each;
  }
}

/// The branches and scalar instructions that a compiler adds to steer lanes follow their condition.
void placeBranches(std::vector<ListedInstruction>& instructions) {
  const SourceLocation* last = nullptr;
  for (ListedInstruction& each : instructions) {
    const bool steers = each.facts.branch != InstructionFacts::Branch::None || each.facts.scalar;
    if (each.source.line == 0 && steers && last != nullptr) each.source = *last;
    if (each.source.line != 0) last = &each.source;
  }
}

}  // namespace

Listing::Listing(const ir::Program& program) : byOrigin_(program.origins.size(), kNone) {
  std::set<std::pair<uint64_t, uint32_t>> marked;
  for (const ir::Function& function : program.functions) {
    for (const ir::BasicBlock& block : function.blocks) {
      for (const ir::Operation& operation : block.operations) {
        if (operation.opcode != ir::Opcode::Mark) continue;
        marked.emplace(program.origins[operation.origin].position, operation.origin);
      }
    }
  }
  for (const auto& [position, origin] : marked) {
    byOrigin_[origin] = instructions_.size();
    instructions_.push_back(
        {position, program.origins[origin].text, userPlace(program.origins[origin].source), {}});
  }
  fillGapsWithinLines(instructions_);
  findFacts(instructions_,
            program.divergence == ir::Divergence::ByMask ? Vendor::Amd : Vendor::Nvidia);
  placeBranches(instructions_);
}

void findFacts(std::vector<ListedInstruction>& instructions, Vendor vendor) {
  using Branch = InstructionFacts::Branch;
  for (size_t index = 0; index < instructions.size(); ++index) {
    InstructionFacts& facts = instructions[index].facts;
    facts = factsOf(instructions[index].text, vendor);
    if (facts.branch != Branch::MaybeByMask) continue;
    const bool tested = index + 1 < instructions.size() &&
                        instructions[index + 1].text.starts_with("s_cbranch_execz");
    facts.branch = tested ? Branch::ByMask : Branch::None;
  }
}

}  // namespace lockstep::profile
