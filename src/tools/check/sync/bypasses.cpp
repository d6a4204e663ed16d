#include "tools/check/sync/bypasses.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/bits.h"

namespace lockstep::check {
namespace {

bool comesAfter(const CheckSite& store, const CheckSite& sync) {
  return store.function == sync.function && sync.line != 0 && store.line > sync.line &&
         !store.inLibrary && (sync.loop == 0 || store.loop != sync.loop);
}

unsigned countThreads(const std::vector<uint64_t>& byWave) {
  unsigned count = 0;
  for (const uint64_t lanes : byWave) count += std::popcount(lanes);
  return count;
}

}  // namespace

void Bypasses::beginBlock() {
  std::ranges::fill(lastStores_, nullptr);
  absences_.clear();
}

void Bypasses::noteAbsence(const CheckSite& site, const char* what, std::vector<uint64_t> present,
                           std::vector<uint64_t> absent) {
  const auto overlaps = [&](const Absence& known) {
    if (known.site != &site) return false;
    for (unsigned wave = 0; wave < scene_.waves; ++wave) {
      if ((known.present[wave] & present[wave]) != 0) return true;
    }
    return false;
  };
  if (std::ranges::any_of(absences_, overlaps)) return;
  Absence& absence = absences_.emplace_back(&site, what, std::move(present), std::move(absent));
  const auto forEachThread = [&](const std::vector<uint64_t>& lanes, auto visit) {
    for (unsigned wave = 0; wave < scene_.waves; ++wave)
      forEachBit(lanes[wave], [&](unsigned lane) { visit(scene_.threadOf(wave, lane)); });
  };
  forEachThread(absence.absent, [&](unsigned thread) {
    const CheckSite* store = lastStores_[thread];
    if (store != nullptr && comesAfter(*store, site)) absence.byAbsent.emplace(store, thread);
  });
  // All may have made it together, in an earlier call of the same function.
  forEachThread(absence.present,
                [&](unsigned thread) { absence.byAbsent.erase(lastStores_[thread]); });
}

void Bypasses::store(unsigned wave, uint64_t lanes, const CheckSite& site) {
  // Another compiler may have made one store of those on two paths, and kept either line.
  if (scene_.kernel.build.maySpeculate && scene_.kernel.plan.hasSourceLines()) return;
  const CheckSite** last = &lastStores_[scene_.threadOf(wave, 0)];
  if ((lanes & (lanes + 1)) == 0) {
    std::fill_n(last, std::popcount(lanes), &site);
  } else {
    forEachBit(lanes, [&](unsigned lane) { last[lane] = &site; });
  }
  for (Absence& absence : absences_) {
    if (absence.reported || !comesAfter(site, *absence.site)) continue;
    if (const uint64_t some = lanes & absence.present[wave]; some != 0)
      absence.byPresent.emplace(&site, scene_.firstThread(wave, some));
    if (const uint64_t some = lanes & absence.absent[wave]; some != 0)
      absence.byAbsent.emplace(&site, scene_.firstThread(wave, some));
    if (absence.byPresent.contains(&site) && absence.byAbsent.contains(&site))
      report(absence, site, absence.byAbsent[&site]);
  }
}

void Bypasses::synchronise(unsigned wave, uint64_t lanes, const CheckSite& site) {
  for (Absence& absence : absences_) {
    if (const uint64_t late = lanes & absence.absent[wave]; late != 0 && !absence.reported)
      report(absence, site, scene_.firstThread(wave, late));
  }
}

void Bypasses::report(Absence& absence, const CheckSite& later, unsigned thread) {
  absence.reported = true;
  const uint32_t origin = absence.site->origin();
  scene_.report({FindingKind::BarrierDivergence, origin, 0}, 1, [&] {
    const auto wave = std::ranges::find_if(absence.present, std::identity());
    return scene_.finding(
        fmt::format("{} threads reach this {}, but {} that it waits for go around it",
                    countThreads(absence.present), absence.what, countThreads(absence.absent)),
        {scene_.place(origin, scene_.firstThread(wave - absence.present.begin(), *wave)),
         scene_.place(later.origin(), thread, "they have not exited, and go on to here")});
  });
}

}  // namespace lockstep::check
