// A forward data-flow analysis of the operations that may be in flight. Those that finish in order
// have an age, the number issued since; a wait for N leaves only the ages below N. Those that
// finish in any order are known to be done only after a wait for zero.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <ranges>

#include "isa/amdgpu/decode/counting.h"
#include "isa/amdgpu/inspect/code.h"
#include "support/bits.h"
#include "support/text.h"

namespace lockstep::isa {
namespace {

/// By instruction, a bit for each age that it may have.
using Queue = std::map<uint32_t, uint64_t>;

using State = std::array<Queue, ir::kQueueCount>;

void issue(Queue& queue, uint32_t index) {
  for (auto& [instruction, ages] : queue) ages <<= 1;
  queue[index] |= 1;
  std::erase_if(queue, [](const auto& entry) { return entry.second == 0; });
}

unsigned lengthOf(const Queue& queue) {
  uint64_t all = 0;
  for (const auto& [instruction, ages] : queue) all |= ages;
  return std::bit_width(all);
}

void drain(Queue& queue, unsigned left, Indices& finished) {
  for (auto& [instruction, ages] : queue) {
    if (ages >> left != 0) finished.push_back(instruction);
    ages &= lowBits(left);
  }
  std::erase_if(queue, [](const auto& entry) { return entry.second == 0; });
}

InspectionNote wait(const MachineCode& code, const ir::Counting& counting, ir::Counter counter,
                    State& state) {
  const unsigned allowed = counting.waits[counter];
  const std::string_view name = nameOf(counter, counting.hasSplitCounters);
  unsigned value = 0;
  Indices finished;
  for (unsigned index = ir::kNoQueue + 1; index < ir::kQueueCount; ++index) {
    const auto queue = static_cast<ir::Queue>(index);
    if (nameOf(counterOf(queue), counting.hasSplitCounters) != name) continue;
    value = std::min(value + lengthOf(state[queue]), ir::kMostOutstanding);
    if (isBoundBy(queue, allowed)) drain(state[queue], allowed, finished);
  }
  const std::string effect = !finished.empty() ? "waits for " + addressesOf(code, finished)
                             : value > allowed
                                 ? "no load is sure to be done; scalar ones finish in any order"
                                 : "nothing to wait for";
  return {"wait",
          fmt::format("{} {}{} -> {}: {}", name, value == ir::kMostOutstanding ? "up to " : "",
                      value, std::min(value, allowed), effect),
          std::move(finished)};
}

/// Notes are added unless `listing` is empty.
State runBlock(const MachineCode& code, const InspectedBlock& block, State state, Listing listing) {
  for (uint32_t index = block.first; index < block.end; ++index) {
    const ir::Counting counting = countingOf(code.instructions[index]);
    for (const ir::Queue queue : {counting.pending.vector, counting.pending.scalar}) {
      if (queue != ir::kNoQueue) issue(state[queue], index);
    }
    for (const ir::Counter counter :
         {ir::kLoadCounter, ir::kSharedCounter, ir::kScalarCounter, ir::kStoreCounter}) {
      if (counter == ir::kSharedCounter && !counting.hasSplitCounters) continue;
      if (counting.waits[counter] == ir::kMostOutstanding) continue;
      InspectionNote note = wait(code, counting, counter, state);
      if (!listing.empty()) listing[index].notes.push_back(std::move(note));
    }
  }
  return state;
}

/// Any of a long run of conditional stores may be the last, so without a bound each block would
/// remember all those before it.
bool mergeInto(Queue& into, const Queue& from) {
  constexpr size_t kMostRemembered = 128;
  bool changed = false;
  for (const auto& [index, ages] : from | std::views::reverse) {
    if (into.size() >= kMostRemembered && index < into.begin()->first) break;
    uint64_t& known = into[index];
    changed |= (ages & ~known) != 0;
    known |= ages;
    if (into.size() > kMostRemembered) into.erase(into.begin());
  }
  return changed;
}

bool mergeInto(State& into, const State& from) {
  bool changed = false;
  for (size_t queue = 0; queue < into.size(); ++queue)
    changed |= mergeInto(into[queue], from[queue]);
  return changed;
}

}  // namespace

void markWaits(const MachineCode& code, Listing listing) {
  const std::vector<InspectedBlock>& blocks = code.graphWithCalls.blocks;
  std::vector<State> atStart(blocks.size());
  std::set<uint32_t> pending(code.graphWithCalls.blockOf.begin(),
                             code.graphWithCalls.blockOf.end());
  while (!pending.empty()) {
    const uint32_t block = pending.extract(pending.begin()).value();
    const State atEnd = runBlock(code, blocks[block], atStart[block], {});
    for (const uint32_t successor : blocks[block].successors) {
      if (mergeInto(atStart[successor], atEnd)) pending.insert(successor);
    }
  }
  for (size_t block = 0; block < blocks.size(); ++block) {
    runBlock(code, blocks[block], atStart[block], listing);
  }
}

}  // namespace lockstep::isa
