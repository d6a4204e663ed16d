// Each rule says what one instruction wastes. Waste of one kind is added up by source line, and the
// instruction that wastes most there supplies the words.
#include "tools/profile/advice.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "support/bits.h"

namespace lockstep::profile {
namespace {

constexpr double kLeastShare = 0.01;
constexpr size_t kMostAdvice = 8;
constexpr double kSectorBytes = 32;

struct Subject {
  const ProfiledKernel& kernel;
  const ProfiledInstruction& instruction;
  const Counters& counters;
  const CostModel& costs;
};

struct Waste {
  double cost = 0;
  std::string text;
};

/// The distance between most pairs of neighbouring lanes, if most have the same.
std::optional<int64_t> usualStride(const std::optional<WaveSample>& sample) {
  constexpr int kFewestPairs = 4;
  if (!sample) return {};
  const uint64_t pairs = sample->activeMask & sample->activeMask >> 1;
  std::map<int64_t, int> strides;
  forEachBit(pairs,
             [&](unsigned lane) { ++strides[sample->offsets[lane + 1] - sample->offsets[lane]]; });
  for (const auto [stride, count] : strides) {
    if (count >= kFewestPairs && 2 * count > std::popcount(pairs)) return std::abs(stride);
  }
  return {};
}

int percent(double part, double whole) { return std::lround(100 * part / whole); }

const char* wayToCoalesce(const Subject& it, std::optional<int64_t> stride) {
  if (!stride) return "let neighbouring lanes touch neighbouring addresses";
  if (*stride == 0) return "lanes share a few scattered words; stage them in shared memory";
  if (*stride <= it.instruction.sample->bytesPerLane) {
    const bool isSparse =
        4 * it.counters.activeLanes < 3 * it.counters.instructions * it.kernel.lanes;
    return isSparse ? "idle lanes leave gaps, so pack the work" : "align each row to 32 bytes";
  }
  return *stride <= 64 ? "split the structs into arrays" : "swap the indices, or use a shared tile";
}

Waste uncoalesced(const Subject& it) {
  const Counters& counters = it.counters;
  const bool stores = counters.globalStore.requests != 0;
  const GlobalCounts& counts = stores ? counters.globalStore : counters.globalLoad;
  const double needed = std::max<double>(counts.requests, counts.bytes / kSectorBytes);
  if (counts.sectors <= 1.2 * needed) return {};
  const std::optional<int64_t> stride = usualStride(it.instruction.sample);
  const bool strided = stride && *stride > it.instruction.sample->bytesPerLane;
  return {it.costs.ofSectors(counters) * (1 - needed / counts.sectors),
          fmt::format("a {} uses {}% of its sectors{}; {}", stores ? "store" : "load",
                      percent(counts.bytes, kSectorBytes * counts.sectors),
                      strided ? fmt::format(" at a stride of {} bytes", *stride) : "",
                      wayToCoalesce(it, stride))};
}

Waste bankConflicts(const Subject& it) {
  const Counters& counters = it.counters;
  const uint64_t conflicts = counters.sharedLoad.bankConflicts +
                             counters.sharedStore.bankConflicts +
                             counters.sharedAtomic.bankConflicts;
  const std::optional<WaveSample>& sample = it.instruction.sample;
  if (conflicts == 0 || !sample || sample->kind != WaveSample::Kind::Shared) return {};
  const int64_t stride = usualStride(sample).value_or(0);
  const char* access = counters.sharedLoad.requests != 0    ? "a load"
                       : counters.sharedStore.requests != 0 ? "a store"
                                                            : "an atomic";
  const std::string start = fmt::format("{}-way bank conflict in {}", sample->cost, access);
  const double cost = CostModel::kSharedPass * conflicts;
  if (stride <= sample->bytesPerLane) {
    return {cost, start + "; spread the lanes' words over the 32 banks"};
  }
  return {cost, fmt::format("{} at a stride of {} bytes; {}", start, stride,
                            stride >= 32 ? "pad the row" : "give lanes neighbouring words")};
}

Waste divergence(const Subject& it) {
  const Counters& counters = it.counters;
  if (counters.divergentBranches == 0) return {};
  return {CostModel::ofLanes(counters.idleLanes),
          fmt::format(
              "a branch diverges in {}% of its runs and idles lanes; keep like work in one wave",
              std::max(1, percent(counters.divergentBranches, counters.branches)))};
}

/// Its waste is the lanes that its own branch keeps waiting.
Waste waterfall(const Subject& it) {
  const Counters& counters = it.counters;
  if (counters.waterfallTrips <= counters.waterfallLoops) return {};
  const auto& all = it.kernel.instructions;
  const auto branch = std::find_if(all.begin() + (&it.instruction - all.data()), all.end(),
                                   [](const auto& each) { return each.counters.branches != 0; });
  return {
      CostModel::ofLanes(branch == all.end() ? 0 : branch->counters.idleLanes),
      fmt::format("a waterfall loop takes {:.1f} trips; give a wave's lanes one pointer or index",
                  1.0 * counters.waterfallTrips / std::max<uint64_t>(counters.waterfallLoops, 1))};
}

Waste collidingAtomics(const Subject& it) {
  const Counters& counters = it.counters;
  if (counters.atomicCollisions == 0) return {};
  return {CostModel::kAtomicCollision * counters.atomicCollisions,
          fmt::format("{}% of an atomic's lanes repeat an address; combine them in the wave first",
                      percent(counters.atomicCollisions, counters.activeLanes))};
}

Waste localMemory(const Subject& it) {
  if (it.counters.localLoad.requests + it.counters.localStore.requests == 0) return {};
  return {it.costs.total(it.counters),
          "local memory holds an array, a spill or a call's frame; index arrays by constants"};
}

Waste doublePrecision(const Subject& it) {
  return {it.costs.ofDoubles(it.counters),
          "double precision; if float will do, mind constants such as 0.5 for 0.5f"};
}

/// Judged over the kernel, since the instruction that misses is often not the one that repeats.
Waste repeatedLoads(const Subject& it) {
  constexpr double kLeastRepeats = 16;
  const Counters& all = it.kernel.counters;
  const double fetched = all.estimated.dramReadBytes;
  if (fetched == 0 || all.globalLoad.bytes < kLeastRepeats * fetched) return {};
  const GlobalCounts& loads = it.counters.globalLoad;
  const double used = loads.bytes / (kSectorBytes * std::max<uint64_t>(loads.sectors, 1));
  const double repeats = all.globalLoad.bytes / fetched;
  return {it.costs.ofSectors(it.counters) * used * (1 - 1 / repeats),
          fmt::format("the kernel loads each byte about {:.0f} times; reuse tiles in shared memory",
                      repeats)};
}

struct Rule {
  const char* kind;
  Waste (*apply)(const Subject&);
};

constexpr Rule kRules[] = {
    {"uncoalesced", uncoalesced},
    {"bank-conflict", bankConflicts},
    {"waterfall", waterfall},
    {"divergence", divergence},
    {"atomic-collision", collidingAtomics},
    {"local-memory", localMemory},
    {"double-precision", doublePrecision},
    {"repeated-loads", repeatedLoads},
};

/// Whether the instruction is the branch of a waterfall loop, which has advice of its own.
bool servesWaterfall(const ProfiledKernel& kernel, size_t index) {
  while (index-- > 0) {
    const Counters& counters = kernel.instructions[index].counters;
    if (counters.branches + counters.waterfallTrips != 0) return counters.waterfallTrips != 0;
  }
  return false;
}

void applyRule(const Rule& rule, const ProfiledKernel& kernel, const CostModel& costs,
               std::vector<Advice>& advice) {
  struct Place {
    size_t advice = 0;
    double worst = 0;
  };
  std::map<std::pair<std::string, uint64_t>, Place> places;
  const double total = costs.total(kernel.counters);
  for (uint32_t index = 0; index < kernel.instructions.size(); ++index) {
    const ProfiledInstruction& each = kernel.instructions[index];
    Waste waste = rule.apply({kernel, each, each.counters, costs});
    if (waste.cost <= 0 || (rule.apply == divergence && servesWaterfall(kernel, index))) continue;
    const uint64_t line = each.source.line != 0 ? each.source.line : each.position;
    const auto [slot, isNew] = places.try_emplace({each.source.file, line}, advice.size());
    if (isNew) advice.push_back({.kind = rule.kind});
    Advice& item = advice[slot->second.advice];
    item.estimatedCostShare += waste.cost / total;
    if (waste.cost <= slot->second.worst) continue;
    slot->second.worst = waste.cost;
    item.text = std::move(waste.text);
    item.source = each.source;
    item.instruction = index;
  }
}

}  // namespace

std::vector<Advice> advise(const ProfiledKernel& kernel, const CostModel& costs,
                           double missingLanes) {
  std::vector<Advice> advice;
  for (const Rule& rule : kRules) applyRule(rule, kernel, costs, advice);
  if (missingLanes > 0) {
    advice.push_back(
        {.kind = "partial-wave",
         .text = fmt::format("blocks end in a partly empty wave; use a multiple of {} threads",
                             kernel.lanes),
         .source = kernel.instructions.front().source,
         .estimatedCostShare = CostModel::ofLanes(missingLanes) / costs.total(kernel.counters)});
  }
  std::erase_if(advice, [](const Advice& each) { return each.estimatedCostShare < kLeastShare; });
  std::ranges::sort(advice, {}, [](const Advice& each) {
    return std::tuple(-each.estimatedCostShare, each.instruction, each.kind);
  });
  if (advice.size() > kMostAdvice) advice.resize(kMostAdvice);
  return advice;
}

}  // namespace lockstep::profile
