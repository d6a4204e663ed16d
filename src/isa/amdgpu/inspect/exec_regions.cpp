// A divergent branch narrows EXEC and keeps the other lanes in an SGPR. Following that mask forward
// leads to the instruction that switches to the other side, and to the one that merges the lanes.
#include <fmt/core.h>

#include <algorithm>

#include "isa/amdgpu/decode/facts.h"
#include "isa/amdgpu/inspect/code.h"
#include "isa/amdgpu/inspect/mask_keepers.h"

namespace lockstep::isa {
namespace {

using amdgpu::Instruction;
using amdgpu::kExec;

class RegionFinder {
 public:
  RegionFinder(const MachineCode& code, Listing listing)
      : code_(code), listing_(listing), explained_(listing.size()) {}

  std::vector<ExecRegion> run() {
    for (uint32_t index = 0; index < listing_.size(); ++index) {
      markBranch(index);
      markWholeWave(index);
    }
    for (const IndexedWaterfall& loop : code_.waterfalls) markWaterfall(loop);
    for (uint32_t index = 0; index < listing_.size(); ++index) {
      if (changesLanes(index)) findNarrowing(index);
    }
    // The compiler drops a merge that the end of an enclosing region, or of the kernel, covers.
    std::vector<ExecRegion> nested;
    for (const auto& [start, what] : unmerged_) {
      ExecRegion region = explore(start, {}, endsAround(start));
      mark(region, what);
      if (!region.merges.empty()) nested.push_back(std::move(region));
    }
    std::ranges::move(nested, std::back_inserter(regions_));
    return std::move(regions_);
  }

 private:
  bool is(uint32_t index, Role role) const { return code_.instructions[index].is(role); }

  bool changesLanes(uint32_t index) const {
    return code_.instructions[index].writes(kExec) && !explained_[index];
  }

  const InspectedBlock& blockAt(uint32_t index) const {
    return code_.graph.blocks[code_.graph.blockOf[index]];
  }

  void markBranch(uint32_t index) {
    if (is(index, Role::IfAnyLane)) {
      listing_[index].notes.push_back({"exec", "taken while any lane is active"});
    } else if (is(index, Role::IfNoLane)) {
      listing_[index].notes.push_back({"exec", "taken only if no lane is active"});
    } else if (factsOf(code_.instructions[index], nullptr).cost.branch ==
               ir::Cost::Branch::Uniform) {
      listing_[index].notes.push_back({"uniform", "uniform branch"});
    }
  }

  /// That is no branch.
  void markWholeWave(uint32_t start) {
    const Instruction& save = code_.instructions[start];
    if (!save.enablesWholeWave()) return;
    explained_[start] = true;
    for (uint32_t index = start + 1; index < blockAt(start).end; ++index) {
      if (!code_.instructions[index].writes(kExec)) continue;
      explained_[index] = is(index, Role::Move);
      if (code_.instructions[index].fields.ssrc0 != save.fields.sdst) continue;
      listing_[start].notes.push_back(
          {"exec", "idle lanes run until " + addressesOf(code_, {index}), {index}});
      return;
    }
  }

  void markWaterfall(const IndexedWaterfall& loop) {
    const auto [header, last, branch] = loop;
    const Indices& next = code_.graph.next[branch];
    listing_[branch].notes.push_back(
        {"waterfall",
         fmt::format("waterfall loop from {}: one trip for each distinct value among the lanes",
                     addressesOf(code_, {header})),
         {header}});
    if (blockAt(branch).first != header) return;
    ExecRegion& region = regions_.emplace_back(ExecRegion{.start = header});
    if (next.back() > branch) region.merges = {next.back()};
    for (uint32_t index = header; index <= branch; ++index) {
      if (index < last && changesLanes(index)) {
        listing_[index].notes.push_back({"exec", "the lanes with the first one's value stay on"});
      }
      explained_[index] = true;
      region.body.push_back(index);
      ++listing_[index].maskDepth;
    }
  }

  void findNarrowing(uint32_t index) {
    const Instruction& instruction = code_.instructions[index];
    if (is(index, Role::AndSaveExec)) {
      open(index, "divergent branch", MaskKeepers(instruction.fields.sdst));
    } else if (is(index, Role::AndNot) && instruction.fields.ssrc0 == kExec) {
      open(index, "divergent loop: lanes that are done leave",
           keepersBefore(index, instruction.fields.ssrc1));
    } else if (is(index, Role::CompareToExec) || is(index, Role::And) ||
               (is(index, Role::Move) && movesNarrowedMask(index))) {
      open(index, "divergent branch", keepersBefore(index, kExec));
    }
  }

  uint32_t lastWriter(uint32_t before, unsigned code) const {
    for (uint32_t index = before; index-- > blockAt(before).first;) {
      if (code_.instructions[index].writes(code) && !explained_[index]) return index;
    }
    return kNowhere;
  }

  bool movesNarrowedMask(uint32_t move) const {
    const uint32_t writer = lastWriter(move, code_.instructions[move].fields.ssrc0);
    return writer != kNowhere && is(writer, Role::And);
  }

  /// The copies that the block has made of the mask in `code`, and that itself unless it is EXEC.
  MaskKeepers keepersBefore(uint32_t end, unsigned code) const {
    const uint32_t writer = lastWriter(end, code);
    MaskKeepers keepers;
    if (code != kExec) keepers.add(code);
    for (uint32_t index = writer == kNowhere ? blockAt(end).first : writer + 1; index < end;
         ++index) {
      const Instruction& each = code_.instructions[index];
      keepers.step(each);
      if (is(index, Role::Move) && each.fields.ssrc0 == code) keepers.add(each.fields.sdst);
    }
    return keepers;
  }

  void open(uint32_t start, std::string_view what, MaskKeepers keepers) {
    ExecRegion region = explore(start, std::move(keepers), {});
    if (region.merges.empty() && region.otherSides.empty()) {
      unmerged_.emplace_back(start, what);
      return;
    }
    mark(region, what);
    regions_.push_back(std::move(region));
  }

  /// Where the regions that hold `start` end or change sides.
  std::set<uint32_t> endsAround(uint32_t start) const {
    std::set<uint32_t> ends;
    for (const ExecRegion& region : regions_) {
      if (!std::ranges::binary_search(region.body, start)) continue;
      ends.insert(region.merges.begin(), region.merges.end());
      ends.insert(region.otherSides.begin(), region.otherSides.end());
    }
    return ends;
  }

  ExecRegion explore(uint32_t start, MaskKeepers first, const std::set<uint32_t>& ends) const {
    ExecRegion region{.start = start};
    std::vector<bool> seen(listing_.size());
    seen[start] = true;
    for (std::vector pending{std::pair(start, std::move(first))}; !pending.empty();) {
      const auto [index, known] = std::move(pending.back());
      pending.pop_back();
      for (const uint32_t next : code_.graph.next[index]) {
        if (next == start && known.isReadBy(code_.instructions[start]))
          region.body.push_back(start);
        if (seen[next]) continue;
        seen[next] = true;
        const bool uses = changesLanes(next) && known.isReadBy(code_.instructions[next]);
        if (ends.contains(next) || (uses && (is(next, Role::Or) || is(next, Role::Move)))) {
          region.merges.push_back(next);
          continue;
        }
        if (uses && (is(next, Role::AndNotSaveExec) || is(next, Role::OrSaveExec))) {
          region.otherSides.push_back(next);
        }
        region.body.push_back(next);
        pending.emplace_back(next, known).second.step(code_.instructions[next]);
      }
    }
    std::ranges::sort(region.body);
    region.body.erase(std::ranges::unique(region.body).begin(), region.body.end());
    return region;
  }

  void mark(const ExecRegion& region, std::string_view what) {
    for (const uint32_t index : region.body) ++listing_[index].maskDepth;
    const std::string ending = region.merges.empty()
                                   ? "no merge before the end"
                                   : "lanes merge at " + addressesOf(code_, region.merges);
    listing_[region.start].notes.push_back(
        {"divergent", fmt::format("{}; {}", what, ending), region.merges});
    const std::string branch = "the branch at " + addressesOf(code_, {region.start});
    for (const uint32_t index : region.otherSides) {
      listing_[index].notes.push_back({"else", "other side of " + branch, {region.start}});
    }
    for (const uint32_t index : region.merges) {
      listing_[index].notes.push_back({"merge", "merge point of " + branch, {region.start}});
    }
  }

  const MachineCode& code_;
  Listing listing_;
  std::vector<bool> explained_;  ///< Its change to EXEC is no branch of its own.
  std::vector<ExecRegion> regions_;
  std::vector<std::pair<uint32_t, std::string_view>> unmerged_;
};

}  // namespace

std::vector<ExecRegion> markExecRegions(const MachineCode& code, Listing listing) {
  return RegionFinder(code, listing).run();
}

}  // namespace lockstep::isa
