// A forward data-flow analysis of the operations that may be in flight. Those that finish in order
// have an age, the number issued since; a wait for N leaves only the ages below N. Those that
// finish in any order are known to be done only after a wait for zero.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <ranges>

#include "isa/amdgpu/inspect/code.h"
#include "support/bits.h"
#include "support/text.h"

namespace lockstep::isa {
namespace {

using amdgpu::Format;
using amdgpu::Instruction;

enum Counter : uint8_t { kVm, kLgkm, kVs, kCounters };
constexpr std::string_view kCounterNames[] = {"vmcnt", "lgkmcnt", "vscnt"};
constexpr unsigned kNoWait = 63;

/// By instruction, a bit for each age that it may have.
using Queue = std::map<uint32_t, uint64_t>;

struct Pending {
  Queue inOrder;
  Queue anyOrder;
};

using State = std::array<Pending, kCounters>;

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

unsigned allowedBy(const Instruction& wait, Counter counter) {
  if (wait.name == "s_waitcnt" && counter != kVs) return wait.bits(counter == kVm ? 10 : 4, 6);
  if (wait.name == "s_wait_idle") return 0;
  const bool matches =
      wait.name.starts_with("s_waitcnt_") && wait.name.ends_with(kCounterNames[counter]);
  return matches ? wait.bits(0, 6) : kNoWait;
}

void count(const Instruction& instruction, uint32_t index, State& state) {
  const Format format = instruction.format;
  const bool isGds = format == Format::Ds && instruction.bit(17);
  if (format == Format::Ds && !isGds) issue(state[kLgkm].inOrder, index);
  if (format == Format::Smem || format == Format::Flat || isGds ||
      instruction.name.starts_with("s_sendmsg")) {
    issue(state[kLgkm].anyOrder, index);
  }
  const std::string& name = instruction.name;
  const bool isVectorMemory = (format >= Format::Flat && format <= Format::Mubuf) ||
                              name.starts_with("tbuffer_") || name.starts_with("image_");
  if (!isVectorMemory || name.ends_with("_inv")) return;
  const bool returnsData =
      std::ranges::any_of(instruction.registers, &amdgpu::RegisterOperand::written);
  issue(state[returnsData ? kVm : kVs].inOrder, index);
}

InspectionNote wait(const MachineCode& code, Counter counter, unsigned allowed, Pending& pending) {
  const unsigned value = std::min(lengthOf(pending.inOrder) + lengthOf(pending.anyOrder), kNoWait);
  Indices finished;
  drain(pending.inOrder, allowed, finished);
  if (allowed == 0) drain(pending.anyOrder, 0, finished);
  const std::string effect =
      !finished.empty() ? "waits for " + addressesOf(code, finished)
      : value > allowed ? "no load is sure to be done; scalar and flat ones finish in any order"
                        : "nothing to wait for";
  return {"wait",
          fmt::format("{} {}{} -> {}: {}", kCounterNames[counter], value == kNoWait ? "up to " : "",
                      value, std::min(value, allowed), effect),
          std::move(finished)};
}

/// Notes are added unless `listing` is empty.
State runBlock(const MachineCode& code, const InspectedBlock& block, State state, Listing listing) {
  for (uint32_t index = block.first; index < block.end; ++index) {
    const Instruction& instruction = code.instructions[index];
    count(instruction, index, state);
    for (const Counter counter : {kVm, kLgkm, kVs}) {
      const unsigned allowed = allowedBy(instruction, counter);
      if (allowed == kNoWait) continue;
      InspectionNote note = wait(code, counter, allowed, state[counter]);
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
  for (const Counter counter : {kVm, kLgkm, kVs}) {
    changed |= mergeInto(into[counter].inOrder, from[counter].inOrder);
    changed |= mergeInto(into[counter].anyOrder, from[counter].anyOrder);
  }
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
