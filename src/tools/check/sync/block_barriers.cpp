#include "tools/check/sync/block_barriers.h"
#include "support/bits.h"

#include <fmt/core.h>

#include <algorithm>

namespace lockstep::check {

void BlockBarriers::beginBlock() {
  forEachBit(barriers_.used(), [&](unsigned barrier) { visitors_[barrier].clear(); });
  barriers_.reset(scene_.threads, scene_.waveSize);
  std::ranges::fill(announced_, 0);
  diverged_ = needsAll_ = false;
}

void BlockBarriers::announce(const engine::Event& event, const CheckSite& site) {
  if (!scene_.kernel.masksLanes() || scene_.waves > 1) {
    announced_[event.wave] |= event.lanes;
    return;
  }
  // llc leaves out the barrier of a block that cannot have a second wave.
  bypasses_.synchronise(event.wave, event.lanes, site);
  const Visitor visitor{{event.wave, event.lanes}, event.lanes, &site, true};
  checkAbsences({&visitor, 1});
  ordering_.passBarrier();
}

bool BlockBarriers::arrive(const engine::Event& event, const CheckSite& site) {
  const unsigned first = event.lanes == 0 ? 0 : std::countr_zero(event.lanes);
  const uint32_t barrier = event.operand(0)[first];
  const uint32_t threads = event.operand(1)[first];
  if (barrier >= ir::kNamedBarriers || !barriers_.isValid(barrier, threads)) return false;

  const uint64_t lanes = scene_.kernel.masksLanes() ? liveLanes(event.wave) : event.lanes;
  Visitor visitor{.arrival = {event.wave, lanes, event.operation.opcode == ir::Opcode::Barrier},
                  .activeLanes = event.lanes,
                  .site = &site,
                  .isSyncthreads = (announced_[event.wave] & event.lanes) != 0};
  announced_[event.wave] &= ~event.lanes;
  if (visitor.isSyncthreads) bypasses_.synchronise(event.wave, event.lanes, site);
  if (!visitor.arrival.waits)
    visitor.arrival.knowledge = ordering_.knowledgeAtBarrier(event.wave, lanes);
  visitors_[barrier].push_back(visitor);
  barriers_.arrive(event.wave, lanes, barrier, threads, 0, /*waits=*/true);
  return completeIfDue(barrier, visitor);
}

bool BlockBarriers::exit(const engine::Event& event) {
  barriers_.retire(event.wave, scene_.kernel.masksLanes() ? liveLanes(event.wave) : event.lanes);
  bool completed = false;
  forEachBit(barriers_.used(), [&](unsigned barrier) {
    for (size_t index = 0; index < visitors_[barrier].size(); ++index)
      completed |= completeIfDue(barrier, Visitor(visitors_[barrier][index]));
  });
  return completed;
}

bool BlockBarriers::completeIfDue(unsigned barrier, const Visitor& witness) {
  const auto isHeld = [&](const Visitor& visitor) {
    return !barriers_.released(visitor.arrival.wave, visitor.arrival.lanes, barrier);
  };
  if (isHeld(witness)) return false;
  std::vector<Visitor>& visitors = visitors_[barrier];
  const std::span<const Visitor> released = std::ranges::partition(visitors, isHeld);

  unsigned waiting = 0;
  unsigned live = 0;
  for (const Visitor& visitor : released)
    waiting += visitor.arrival.waits ? std::popcount(visitor.arrival.lanes) : 0;
  for (unsigned wave = 0; wave < scene_.waves; ++wave) live += std::popcount(liveLanes(wave));
  checkPlaces(released);
  if (waiting == live) {
    checkAbsences(released);
    ordering_.passBarrier();
  } else {
    std::vector<Arrival> arrivals;
    for (const Visitor& visitor : released) arrivals.push_back(visitor.arrival);
    ordering_.passBarrier(arrivals);
  }
  visitors.resize(visitors.size() - released.size());
  return true;
}

void BlockBarriers::checkPlaces(std::span<const Visitor> visitors) {
  const auto elsewhere = [&](const Visitor& visitor) {
    return visitor.site->origin() != visitors[0].site->origin();
  };
  if (diverged_ || std::ranges::none_of(visitors, elsewhere)) return;
  for (const Visitor& one : visitors) {
    for (const Visitor& other : visitors) {
      // Waves may meet at different instructions, unless both are a __syncthreads.
      const bool aligned = one.site->operation->immediate == 0 &&
                           one.arrival.wave == other.arrival.wave && one.arrival.waits &&
                           other.arrival.waits;
      if (one.site->origin() >= other.site->origin() ||
          !(aligned || (one.isSyncthreads && other.isSyncthreads)))
        continue;
      diverged_ = one.isSyncthreads;
      scene_.report({FindingKind::BarrierDivergence, one.site->origin(), 0}, 1, [&] {
        const auto placeOf = [&](const Visitor& visitor, const char* role) {
          return scene_.place(visitor.site->origin(),
                              scene_.firstThread(visitor.arrival.wave, visitor.activeLanes), role);
        };
        return scene_.finding(
            fmt::format(
                "only some threads of the {} reach this barrier, while others wait at another",
                aligned ? scene_.waveWord() : "block"),
            {placeOf(one, ""), placeOf(other, "the others are here")});
      });
      return;
    }
  }
}

void BlockBarriers::checkAbsences(std::span<const Visitor> visitors) {
  const Visitor& first = visitors.front();
  if (diverged_ || (scene_.kernel.masksLanes() && !first.isSyncthreads)) return;
  unsigned count = 0;
  for (const Visitor& visitor : visitors) {
    if (visitor.site->origin() != first.site->origin() && !scene_.kernel.masksLanes()) return;
    count += std::popcount(visitor.activeLanes);
  }
  if (count == scene_.threads) return;
  if (needsAll_) {
    diverged_ = true;
    const uint32_t origin = first.site->origin();
    return scene_.report({FindingKind::BarrierDivergence, origin, 0}, 1, [&] {
      return scene_.finding(
          fmt::format("only {} of the work-group's {} invocations reach this barrier", count,
                      scene_.threads),
          {scene_.place(origin, scene_.firstThread(first.arrival.wave, first.activeLanes))});
    });
  }

  std::vector<uint64_t> present(scene_.waves);
  std::vector<uint64_t> absent(scene_.waves);
  for (const Visitor& visitor : visitors) present[visitor.arrival.wave] |= visitor.activeLanes;
  for (unsigned wave = 0; wave < scene_.waves; ++wave) {
    const bool splitsWave = present[wave] != 0 && first.site->operation->immediate == 0;
    if (first.isSyncthreads || splitsWave) absent[wave] = scene_.lanesOf(wave) & ~present[wave];
  }
  bypasses_.noteAbsence(*first.site, "barrier", std::move(present), std::move(absent));
}

}  // namespace lockstep::check
