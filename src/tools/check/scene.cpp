#include "tools/check/scene.h"

#include <fmt/core.h>

#include "support/bits.h"

namespace lockstep::check {

Scene::Scene(CheckedKernel& kernel, const engine::Launch& launch)
    : kernel(kernel),
      launch(launch),
      waveSize(kernel.program.lanes),
      threads(launch.block.volume()),
      waves(divideRoundingUp(threads, waveSize)) {}

uint64_t Scene::lanesOf(unsigned wave) const {
  return lowBits(std::min(waveSize, threads - wave * waveSize));
}

unsigned Scene::firstThread(unsigned wave, uint64_t lanes) const {
  return threadOf(wave, lanes == 0 ? 0 : std::countr_zero(lanes));
}

/// Not a binary that holds PTX, whose lines would mean nothing in that file.
static bool namesPtxText(std::string_view module) {
  return module.ends_with(".ptx") || module.ends_with(".PTX") || module.ends_with(".s");
}

FindingPlace Scene::placeInBlock(uint32_t origin, uint64_t inBlock, unsigned thread,
                                 std::string role) const {
  const auto triple = [](Dim3 at) { return std::array{at.x, at.y, at.z}; };
  const ir::Origin& instruction = kernel.program.origins[origin];
  FindingPlace place{.instruction = instruction.text,
                     .role = std::move(role),
                     .block = triple(launch.grid.position(inBlock)),
                     .thread = triple(launch.block.position(thread))};
  if (const SourceLocation* source = usersPlaceOf(instruction)) {
    place.file = source->file;
    place.line = source->line;
    place.column = source->column;
  } else if (kernel.masksLanes()) {
    place.instruction += fmt::format("  ; at {:#x}", instruction.position);
  } else if (namesPtxText(kernel.moduleName)) {
    place.file = kernel.moduleName;
    place.line = instruction.position;
  }
  return place;
}

FindingRecord Scene::finding(std::string message, std::vector<FindingPlace> places,
                             size_t identifyingPlaces) const {
  if (const SourceLocation* caller = launch.caller)
    places.push_back({.file = caller->file, .line = caller->line, .role = "launched here"});
  return {.finding = {.message = std::move(message),
                      .kernel = kernel.name,
                      .locations = std::move(places)},
          .identifyingPlaces = identifyingPlaces};
}

const char* nameOfWork(const CheckSite& site) {
  switch (site.operation->access.unit) {
    using enum ir::Unit;
    case BulkCopy:
    case TensorCopy:
      return "bulk copy";
    case GroupProduct:
      return "wgmma";
    case ColumnProduct:
      return "tcgen05.mma";
    case CopyToColumns:
      return "tcgen05.cp";
    case LoadColumns:
      return "tcgen05.ld";
    case StoreColumns:
      return "tcgen05.st";
    case ClearShared:
      return "bulk store";
    case CancelCluster:
      return "try_cancel";
    default:
      return "barrier operation";
  }
}

std::string describeAccess(const CheckSite& site, bool writes) {
  if (site.operation->opcode == ir::Opcode::Atomic) return "atomic update";
  const std::string verb = writes ? "write" : "read";
  return site.operation->opcode == ir::Opcode::Unit ? verb + " by a " + nameOfWork(site) : verb;
}

std::string describeLanes(uint64_t lanes) {
  constexpr int kMostRuns = 4;
  std::string text = std::has_single_bit(lanes) ? "lane" : "lanes";
  for (int run = 0; lanes != 0; ++run) {
    if (run == kMostRuns) return text + ", ...";
    const unsigned first = std::countr_zero(lanes);
    const unsigned end = first + std::countr_one(lanes >> first);
    text += fmt::format("{} {}", run == 0 ? "" : ",", first);
    if (end != first + 1) text += fmt::format("-{}", end - 1);
    lanes &= ~lowBits(end);
  }
  return text;
}

}  // namespace lockstep::check
