#include "tools/profile/listing.h"

#include <set>

#include <algorithm>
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
    const bool steers = each.facts.cost.branch != ir::Cost::Branch::None || each.facts.cost.scalar;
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
    instructions_.push_back({position, program.origins[origin].text,
                             userPlace(program.origins[origin].source),
                             program.origins[origin].facts});
  }
  fillGapsWithinLines(instructions_);
  placeBranches(instructions_);
}

uint32_t Listing::indexAt(uint64_t position) const {
  return std::ranges::lower_bound(instructions_, position, {}, &ListedInstruction::position) -
         instructions_.begin();
}

}  // namespace lockstep::profile
