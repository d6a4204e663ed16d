// The parts of Wave and Runner that describe a block for another engine.
#include <algorithm>

#include "virtual_gpu/interpreter/runner.h"

namespace lockstep::interpreter {
namespace {

using engine::Spot;
using ir::Opcode;

/// Of the basic block that holds the instruction, or else of the first one that follows it.
Spot blockAround(const Code& code, uint32_t instruction) {
  const auto function =
      std::ranges::upper_bound(code.functions, instruction, {}, &DecodedFunction::entry) - 1;
  const std::vector<uint32_t>& starts = function->blockStarts;
  const auto following = std::ranges::upper_bound(starts, instruction) - starts.begin();
  return {static_cast<uint32_t>(function - code.functions.begin()),
          static_cast<ir::BlockId>(std::max<ptrdiff_t>(following - 1, 0))};
}

std::span<const ir::Operation> operationsAt(const Code& code, Spot spot) {
  return code.program->functions[spot.function].blocks[spot.block].operations;
}

Spot spotOf(const Code& code, uint32_t instruction) {
  Spot spot = blockAround(code, instruction);
  spot.operation =
      code.sites[code.instructions[instruction].site].operation - operationsAt(code, spot).data();
  return spot;
}

bool usesResults(std::span<const ir::Operation> operations, const ir::Operation& source) {
  return std::ranges::any_of(operations, [&](const ir::Operation& user) {
    return std::ranges::find_first_of(user.operands, source.results) != user.operands.end();
  });
}

}  // namespace

std::optional<engine::Standpoint> Wave::standpointOf(const Group& group, bool isParked) const {
  engine::Standpoint standpoint;
  for (const uint32_t call : group.calls) standpoint.path.push_back(spotOf(code_, call));
  if (group.wait != nullptr && group.wait->operation->opcode == Opcode::Barrier) {
    Spot& spot = standpoint.path.emplace_back(spotOf(code_, group.next - 1));
    if (isParked && !barriers_.released(frame_.wave, group.lanes, group.barrier))
      standpoint.barrier = group.barrier;
    const auto rest = operationsAt(code_, spot).subspan(++spot.operation);
    const bool isPlain = group.awaitsWholeBlock && !usesResults(rest, *group.wait->operation);
    return isPlain ? std::optional(standpoint) : std::nullopt;
  }
  const Spot spot = standpoint.path.emplace_back(blockAround(code_, group.next));
  const DecodedFunction& function = code_.functions[spot.function];
  const bool startsBlock = group.next == function.blockStarts[spot.block] ||
                           group.next == function.blockRestarts[spot.block];
  return startsBlock ? std::optional(standpoint) : std::nullopt;
}

std::optional<engine::PausedWave> Wave::pause() const {
  engine::PausedWave paused{.active = frame_.active};
  for (const std::vector<Group>* groups : {&ready_, &parked_}) {
    for (const Group& group : *groups) {
      std::optional<engine::Standpoint> standpoint = standpointOf(group, groups == &parked_);
      if (!standpoint) return std::nullopt;
      paused.groups.push_back({std::move(*standpoint), group.lanes});
    }
  }
  return paused;
}

std::optional<engine::PausedBlock> Runner::pause() {
  if (code_.arrivesWithoutWaiting) return std::nullopt;
  engine::PausedBlock paused{
      .index = waves_[0].frame().block, .shared = shared_.data(), .local = local_.data()};
  for (const Wave& wave : waves_) {
    std::optional<engine::PausedWave> one = wave.pause();
    if (!one) return std::nullopt;
    paused.waves.push_back(std::move(*one));
  }
  paused.rowOf = [this](unsigned wave, uint32_t function, uint32_t variable) {
    const std::optional<Slot>& slot = code_.functions[function].variables[variable];
    return slot ? std::optional(waves_[wave].frame().row(*slot)) : std::nullopt;
  };
  return paused;
}

}  // namespace lockstep::interpreter
