// s_delay_alu names a producer by counting back over the instructions of its kind that were issued.
#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "isa/amdgpu/inspect/code.h"

namespace lockstep::isa {
namespace {

using amdgpu::Instruction;

constexpr unsigned kFirstTranscendental = 5;
constexpr unsigned kReserved = 8;

bool isTranscendental(const Instruction& instruction) {
  return instruction.traits.facts.cost.kind == ir::Cost::Kind::Special;
}

bool feeds(const Instruction& producer, const Instruction& consumer) {
  return std::ranges::any_of(producer.registers, [&](const amdgpu::RegisterOperand& operand) {
    return operand.written &&
           (consumer.reads(operand.first) || consumer.reads(operand.first + operand.count - 1));
  });
}

/// On each path to `consumer`, the instruction that is the `distance`th to count, going back.
Indices countBack(const MachineCode& code, uint32_t consumer, unsigned distance,
                  const std::function<bool(const Instruction&)>& counts) {
  constexpr size_t kFarthest = 256;  // A result from further back has long been ready.
  std::set<uint32_t> found;
  std::set<std::pair<uint32_t, unsigned>> seen;
  std::vector pending{std::pair(consumer, distance)};
  for (size_t step = 0; step < std::min(pending.size(), kFarthest); ++step) {
    const auto [index, before] = pending[step];
    for (const uint32_t previous : code.graph.previous[index]) {
      const unsigned left = before - (counts(code.instructions[previous]) ? 1 : 0);
      if (left == 0) {
        found.insert(previous);
      } else if (seen.emplace(previous, left).second) {
        pending.emplace_back(previous, left);
      }
    }
  }
  return {found.begin(), found.end()};
}

Indices producersOf(const MachineCode& code, uint32_t consumer, unsigned id) {
  if (id < kFirstTranscendental) {
    return countBack(code, consumer, id, [](const Instruction& each) {
      return each.isVectorAlu() && !isTranscendental(each);
    });
  }
  if (id < kReserved) {
    return countBack(code, consumer, id - kFirstTranscendental + 1, isTranscendental);
  }
  // A scalar result is ready within three cycles, so only the last few instructions can be meant.
  std::set<uint32_t> found;
  for (unsigned distance = 3; distance > 0; --distance) {
    Indices near = countBack(code, consumer, distance,
                             [](const Instruction& each) { return !each.is(Role::Delay); });
    std::erase_if(near, [&](uint32_t index) {
      return !code.instructions[index].isScalar() ||
             !feeds(code.instructions[index], code.instructions[consumer]);
    });
    if (!near.empty()) found = {near.begin(), near.end()};
  }
  return {found.begin(), found.end()};
}

void markDelay(const MachineCode& code, uint32_t consumer, unsigned id,
               std::vector<InspectionNote>& notes) {
  if (id == 0 || id == kReserved || consumer >= code.instructions.size()) return;
  Indices related = producersOf(code, consumer, id);
  const char* unnamed =
      id > kReserved ? "the last scalar instruction" : "a much earlier instruction";
  const std::string producer = related.empty() ? unnamed : addressesOf(code, related);
  related.push_back(consumer);
  notes.push_back(
      {"delay", fmt::format("{} needs the result of {}", addressesOf(code, {consumer}), producer),
       std::move(related)});
}

}  // namespace

void markDelays(const MachineCode& code, Listing listing) {
  for (uint32_t index = 0; index < listing.size(); ++index) {
    const Instruction& delay = code.instructions[index];
    if (waitsForVectorAlu(delay)) {
      listing[index].notes.push_back({"delay", "waits for every vector ALU result"});
    }
    if (!delay.is(Role::Delay)) continue;
    markDelay(code, index + 1, delay.fields.delay0, listing[index].notes);
    markDelay(code, index + 1 + delay.fields.delaySkip, delay.fields.delay1, listing[index].notes);
  }
}

}  // namespace lockstep::isa
