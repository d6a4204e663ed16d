#include "isa/amdgpu/waterfalls.h"

#include <algorithm>
#include <optional>
#include <ranges>

namespace lockstep::amdgpu {
namespace {

using Position = std::map<uint64_t, Instruction>::const_iterator;

/// The first read of a first lane, if the loop opens by comparing a VGPR with such a value of its
/// own.
std::optional<uint64_t> findHead(Position header, Position branch) {
  std::vector<const Instruction*> samples;
  for (const Instruction& each : std::ranges::subrange(header, branch) | std::views::values) {
    if (each.flow != Flow::Next) break;
    if (each.is(Role::ReadFirstLane)) samples.push_back(&each);
    const auto isRead = [&](const Instruction* sample) { return each.reads(sample->fields.src0); };
    if ((each.is(Role::Compare) || each.is(Role::CompareToExec)) &&
        std::ranges::any_of(samples, isRead))
      return samples.front()->address;
  }
  return std::nullopt;
}

/// The last change to EXEC, if it takes lanes away. Spills may follow it.
std::optional<uint64_t> findRetirement(Position header, Position branch) {
  bool isInSpill = false;
  for (const Instruction& each :
       std::ranges::subrange(header, branch) | std::views::values | std::views::reverse) {
    if (!each.writes(kExec)) continue;
    if (isInSpill ? each.enablesWholeWave() : each.is(Role::Move)) {
      isInSpill = !isInSpill;
      continue;
    }
    const bool retires =
        each.is(Role::Xor) || each.is(Role::AndNot) || each.is(Role::AndNotWriteExec);
    return retires && !isInSpill ? std::optional(each.address) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Waterfall> findWaterfalls(const ReachableCode& code) {
  std::vector<Waterfall> found;
  for (auto at = code.instructions.begin(); at != code.instructions.end(); ++at) {
    const Instruction& branch = at->second;
    if (branch.flow != Flow::Branch && branch.flow != Flow::ConditionalBranch) continue;
    const auto header = code.instructions.find(branch.branchTarget());
    if (header == code.instructions.end() || header->first > branch.address) continue;
    const std::optional<uint64_t> head = findHead(header, at);
    // An outer loop may start at the same place.
    if (!head || std::ranges::count(found, *head, &Waterfall::head) != 0) continue;
    if (const std::optional<uint64_t> retire = findRetirement(header, at))
      found.push_back({header->first, *head, *retire, branch.address});
  }
  return found;
}

}  // namespace lockstep::amdgpu
