#include "tools/check/sync/warp_functions.h"

#include <fmt/core.h>

#include <utility>

#include "support/bits.h"

namespace lockstep::check {

void WarpFunctions::beginBlock() {
  for (Wave& wave : waves_) {
    wave.waiting = 0;
    wave.site = nullptr;
    wave.awaitsSync = false;
  }
}

void WarpFunctions::arrive(const engine::Event& event, const CheckSite& site) {
  Wave& wave = waves_[event.wave];
  const engine::Row masks = event.operand(0);
  forEachBit(event.lanes, [&](unsigned lane) { wave.masks[lane] = masks[lane]; });
  wave.waiting |= event.lanes;
  checkOwnBits(event.wave, event.lanes, site);
}

void WarpFunctions::depart(const engine::Event& event, const CheckSite& site) {
  Wave& wave = waves_[event.wave];
  wave.present = event.result(0)[0];
  // Lanes that met from different places go on one group after another.
  if ((wave.waiting & event.lanes) == 0) return;
  wave.waiting &= ~wave.present;
  checkAttendance(event.wave, wave.present, site);
  order(event.wave, wave.present, site.syncsLanes);
}

void WarpFunctions::announce(const engine::Event& event, const CheckSite& site, Note note,
                             const LaneAddresses& masks) {
  Wave& wave = waves_[event.wave];
  // A mask of 32 bits is for the lane's own half of a wave of 64.
  forEachBit(event.lanes, [&](unsigned lane) {
    wave.masks[lane] = masks[lane] << (note.size == 32 ? lane & 32 : 0);
  });
  wave.present = event.lanes;
  wave.awaitsSync = (note.detail & Note::kSynchronises) != 0;
  wave.site = (note.detail & Note::kInUsersCode) != 0 ? &site : nullptr;
  if (wave.site != nullptr) {
    bypasses_.synchronise(event.wave, event.lanes, site);
    checkOwnBits(event.wave, event.lanes, site);
    checkAttendance(event.wave, event.lanes, site);
  }
  if (!wave.awaitsSync) order(event.wave, event.lanes, false);
}

void WarpFunctions::synchronise(const engine::Event& event) {
  Wave& wave = waves_[event.wave];
  if (!std::exchange(wave.awaitsSync, false)) wave.masks.fill(event.lanes);
  order(event.wave, event.lanes, true);
}

void WarpFunctions::order(unsigned wave, uint64_t present, bool ordersWrites) {
  if (!ordersWrites) return ordering_.converge(wave, present);
  const uint64_t all = scene_.lanesOf(wave);
  while (present != 0) {
    const unsigned lane = std::countr_zero(present);
    // Lanes that are named and absent have exited.
    const uint64_t members = (waves_[wave].masks[lane] | uint64_t{1} << lane) & all;
    ordering_.synchronise(wave, members, members == all);
    present &= ~members;
  }
}

uint64_t WarpFunctions::shuffle(const engine::Event& event, const CheckSite& site) {
  const Wave& wave = waves_[event.wave];
  if (scene_.kernel.masksLanes()) {
    if (scene_.kernel.build.forCheck) ordering_.converge(event.wave, event.lanes);
    if (wave.site == nullptr || wave.site->line != site.line) return 0;
  }
  const engine::Row sources = event.operand(1);
  uint64_t lanes = 0;
  forEachBit(event.lanes, [&](unsigned lane) {
    const uint64_t members = wave.present & wave.masks[lane];
    lanes |= (~members >> sources[lane] % scene_.waveSize & 1) << lane;
  });
  return lanes;
}

void WarpFunctions::checkOwnBits(unsigned wave, uint64_t lanes, const CheckSite& site) const {
  uint64_t unnamed = 0;
  forEachBit(lanes,
             [&](unsigned lane) { unnamed |= ~waves_[wave].masks[lane] & uint64_t{1} << lane; });
  if (unnamed != 0)
    report(wave, unnamed, site,
           fmt::format("does not name the calling {}", describeLanes(unnamed)));
}

void WarpFunctions::checkAttendance(unsigned wave, uint64_t present, const CheckSite& site) {
  const std::array<uint64_t, 64>& masks = waves_[wave].masks;
  uint64_t named = 0;
  for (uint64_t left = present; left != 0;) {
    const unsigned first = std::countr_zero(left);
    uint64_t dissenting = 0;
    forEachBit(masks[first] & present,
               [&](unsigned lane) { dissenting |= uint64_t{masks[lane] != masks[first]} << lane; });
    if (dissenting != 0) {
      return report(wave, uint64_t{1} << first, site,
                    fmt::format("names {}, whose own mask is {:#x}", describeLanes(dissenting),
                                masks[std::countr_zero(dissenting)]));
    }
    named |= masks[first];
    left &= ~masks[first] & (left - 1);
  }
  const uint64_t missing = named & scene_.lanesOf(wave) & ~present;
  if (missing == 0) return;
  std::vector<uint64_t> here(scene_.waves);
  std::vector<uint64_t> absent(scene_.waves);
  here[wave] = present;
  absent[wave] = missing;
  bypasses_.noteAbsence(site, "warp function", std::move(here), std::move(absent));
}

void WarpFunctions::explainDeadlock(std::span<const engine::Standstill> standstills) const {
  for (const auto& [wave, lanes, operation] : standstills) {
    if (operation->opcode != ir::Opcode::Meet) continue;
    const uint64_t missing =
        waves_[wave].masks[std::countr_zero(lanes)] & barriers_.liveLanes(wave) & ~lanes;
    if (missing != 0)
      report(wave, lanes, {.operation = operation},
             fmt::format("names {}, which will never come to it", describeLanes(missing)));
  }
}

void WarpFunctions::report(unsigned wave, uint64_t lanes, const CheckSite& site,
                           const std::string& problem) const {
  scene_.report({FindingKind::BarrierDivergence, site.origin(), 0}, 1, [&] {
    return scene_.finding(fmt::format("the mask {:#x} of this warp function {}",
                                      waves_[wave].masks[std::countr_zero(lanes)], problem),
                          {scene_.place(site.origin(), scene_.firstThread(wave, lanes))});
  });
}

}  // namespace lockstep::check
