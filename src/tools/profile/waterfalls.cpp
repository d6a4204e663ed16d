// A waterfall is a loop that opens by reading a register's first lane, comparing all lanes with
// that value, and switching off those that differ.
#include "tools/profile/waterfalls.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "support/text.h"

namespace lockstep::profile {
namespace {

std::optional<uint32_t> backwardTarget(const Listing& listing, const ListedInstruction& branch) {
  const std::vector<std::string_view> words = split(branch.text, ' ');
  if (!branch.text.starts_with("s_cbranch") && !branch.text.starts_with("s_branch")) return {};
  const auto distance = static_cast<int16_t>(parseInteger<int>(words.back()).value_or(0));
  if (distance >= 0) return {};
  const auto& all = listing.instructions();
  return std::ranges::lower_bound(all, branch.position + 4 + 4 * int64_t{distance}, {},
                                  &ListedInstruction::position) -
         all.begin();
}

/// Whether `text` compares with the SGPR that `read` wrote, or with a pair that starts there.
bool comparesWith(std::string_view text, std::string_view read) {
  if (!text.starts_with("v_cmp") || !contains(text, "_eq_")) return false;
  const std::string_view name = split(split(read, ',').front(), ' ').back();
  return std::ranges::any_of(
      split(text.substr(text.find(' ')), ','), [&](std::string_view operand) {
        return trim(operand) == name || contains(operand, fmt::format("s[{}:", name.substr(1)));
      });
}

std::optional<uint32_t> headWithin(const Listing& listing, uint32_t first, uint32_t end) {
  std::optional<uint32_t> head;
  bool compared = false;
  for (uint32_t index = first; index < end; ++index) {
    const ListedInstruction& instruction = listing[index];
    if (!head && instruction.text.starts_with("v_readfirstlane")) head = index;
    compared = compared || (head && comparesWith(instruction.text, listing[*head].text));
    if (instruction.facts.branch == InstructionFacts::Branch::ByMask) {
      return compared ? head : std::nullopt;
    }
    if (instruction.facts.kind == &InstructionMix::control) break;
  }
  return {};
}

}  // namespace

std::vector<Waterfall> findWaterfalls(const Listing& listing) {
  std::vector<Waterfall> found;
  for (uint32_t index = 0; index < listing.instructions().size(); ++index) {
    const std::optional<uint32_t> target = backwardTarget(listing, listing[index]);
    const std::optional<uint32_t> head = target ? headWithin(listing, *target, index) : target;
    // An outer loop may start at the same place.
    if (head && std::ranges::count(found, *head, &Waterfall::head) == 0) {
      found.push_back({*head, index});
    }
  }
  return found;
}

}  // namespace lockstep::profile
