#include "tools/check/waits/waits.h"

#include <fmt/core.h>

#include <ranges>
#include <utility>

#include "support/bits.h"

namespace lockstep::check {
namespace {

std::string nameOf(ir::RegisterUse use) {
  constexpr unsigned kVcc = 106;
  constexpr unsigned kFirstVector = ir::RegisterUse::kFirstVector;
  if (use.index >= ir::RegisterUse::kFirstAccumulator)
    return fmt::format("a{}", use.index - ir::RegisterUse::kFirstAccumulator);
  if (use.index >= kFirstVector) return fmt::format("v{}", use.index - kFirstVector);
  if (use.index / 2 == kVcc / 2) return use.index == kVcc ? "vcc_lo" : "vcc_hi";
  return fmt::format("s{}", use.index);
}

}  // namespace

Waits::Waits(const Scene& scene)
    : scene_(scene), waves_(scene.kernel.plan.countsWaits() ? scene.waves : 0) {}

void Waits::beginBlock() {
  for (Wave& wave : waves_) {
    wave.counters.reset();
    for (auto& accesses : wave.outstanding) accesses.clear();
  }
  arriving_.clear();
  passed_.clear();
}

void Waits::instruction(const engine::Event& event) {
  const uint32_t origin = event.operation.origin;
  const ir::Counting& counting = scene_.kernel.program.origins[origin].counting;
  Counters& counters = waves_[event.wave].counters;
  while (const std::optional<Counters::Hazard> hazard = counters.findHazard(counting)) {
    scene_.report({FindingKind::Waitcnt, origin, hazard->load.origin}, 1, [&] {
      const unsigned thread = scene_.firstThread(event.wave, event.lanes);
      const bool unordered = hazard->load.queues.scalar == ir::kUnordered;
      return scene_.finding(
          fmt::format("{} is {} while a load into it may be outstanding; put `{}` before this{}",
                      nameOf(hazard->use), hazard->use.written ? "overwritten" : "read",
                      counters.cureFor(hazard->load),
                      unordered ? ", since scalar loads return in any order" : ""),
          {scene_.place(origin, thread),
           scene_.place(hazard->load.origin, thread, "the load is here")});
    });
    // As if the cure were there, so that one missing wait is one finding.
    counters.waitFor(hazard->load);
  }
  if (!counting.hazard.empty()) {
    scene_.report({FindingKind::Waitcnt, origin, origin}, 1, [&] {
      return scene_.finding(counting.hazard,
                            {scene_.place(origin, scene_.firstThread(event.wave, event.lanes))});
    });
  }
  counters.execute(counting, origin);
}

void Waits::track(const Access& access) {
  const unsigned index = access.event.wave;
  const bool isShared = access.space == ir::Space::Shared;
  Wave& wave = waves_[index];
  Counters::Ticket ticket = wave.counters.latest();
  const bool isGlobalStore = !isShared && ticket.queues.vector == ir::kVectorStores;
  // A flat access enters both queues, but only that of its memory matters.
  (isShared ? ticket.vector : ticket.scalar) = 0;
  const uint64_t base = isShared ? ir::kSharedAperture : 0;
  if (isShared || isGlobalStore) {
    std::deque<Unfinished>& outstanding = wave.outstanding[isShared ? 0 : 1];
    while (!outstanding.empty() && !wave.counters.isOutstanding(outstanding.front().ticket))
      outstanding.pop_front();
    Unfinished& added =
        outstanding.emplace_back(ticket, access.lanes, access.bytes(), access.writes(),
                                 access.opcode() == ir::Opcode::Atomic, base);
    std::copy_n(access.addresses.begin(), scene_.waveSize, added.addresses.begin());
  }
  if (passed_.empty()) return;
  forEachBit(access.lanes, [&](unsigned lane) {
    forEachWord(base + access.addresses[lane], access.bytes(), [&](uint64_t word, unsigned mask) {
      const auto found = passed_.find(word);
      if (found == passed_.end()) return;
      const Straggler& other = found->second;
      const bool bothAtomic = other.isAtomic && access.opcode() == ir::Opcode::Atomic;
      if (other.thread / scene_.waveSize != index && (other.bytes & mask) != 0 &&
          (other.writes || access.writes()) && !bothAtomic)
        report(access, lane, other);
    });
  });
}

void Waits::arriveAtBarrier(const engine::Event& event) {
  if (waves_.empty()) return;
  const Wave& wave = waves_[event.wave];
  for (const Unfinished& access : std::views::join(wave.outstanding)) {
    if (!wave.counters.isOutstanding(access.ticket)) continue;
    const std::string cure = wave.counters.cureFor(access.ticket);
    forEachBit(access.lanes, [&](unsigned lane) {
      forEachWord(access.base + access.addresses[lane], access.bytes,
                  [&](uint64_t word, unsigned mask) {
                    Straggler& straggler = arriving_[word];
                    if (straggler.writes && !access.writes) return;
                    straggler = {access.ticket.origin,
                                 event.operation.origin,
                                 scene_.threadOf(event.wave, lane),
                                 mask,
                                 access.writes,
                                 access.isAtomic,
                                 cure};
                  });
    });
  }
}

void Waits::passBarrier() {
  if (!passed_.empty() || !arriving_.empty()) passed_ = std::exchange(arriving_, {});
}

void Waits::report(const Access& access, unsigned lane, const Straggler& straggler) const {
  const uint32_t origin = access.site.origin();
  scene_.report({FindingKind::Waitcnt, origin, straggler.origin}, 1, [&] {
    const char* kind = straggler.writes ? "store" : "load";
    return scene_.finding(
        fmt::format(
            "{} is {} while another wave's {} may be outstanding; put `{}` before the barrier",
            access.space == ir::Space::Shared
                ? fmt::format("LDS at offset {}", access.addresses[lane])
                : fmt::format("global memory at {:#x}", access.addresses[lane]),
            access.writes() ? "written" : "read", kind, straggler.cure),
        {scene_.place(origin, scene_.threadOf(access.event.wave, lane)),
         scene_.place(straggler.origin, straggler.thread, fmt::format("the {} is here", kind)),
         scene_.place(straggler.barrier, straggler.thread, "this barrier does not wait for it")});
  });
}

}  // namespace lockstep::check
