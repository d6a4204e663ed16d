#include "tools/check/sync/warp_groups.h"

#include <fmt/core.h>

#include "ir/matrix.h"
#include "support/bits.h"

namespace lockstep::check {

void WarpGroups::multiply(const engine::Event& event) {
  const uint32_t origin = event.operation.origin;
  if (const uint64_t absent = lowBits(scene_.waveSize) & ~event.lanes)
    report(origin, event.wave,
           "this wgmma needs its whole warp, but lacks " + describeLanes(absent));

  const auto shape = std::bit_cast<ir::MatrixProduct>(event.operation.immediate);
  Product own{origin, event.wave};
  for (unsigned word = shape.hasAInShared ? 0 : 2; word < own.descriptors.size(); ++word)
    own.descriptors[word] = event.operand(shape.n / 2 + 2 + word)[std::countr_zero(event.lanes)];

  groups_.resize(divideRoundingUp(scene_.waves, kWaves));
  auto& [open, made] = groups_[event.wave / kWaves];
  const size_t index = made[event.wave % kWaves]++;
  Product& common = index == open.size() ? open.emplace_back(own) : open[index];
  if (common.descriptors != own.descriptors)
    report(origin, event.wave,
           fmt::format("warps {} and {} of a warpgroup give this wgmma different descriptors",
                       common.wave, event.wave));
  if (++common.arrivals != kWaves) return;
  open.pop_front();
  for (size_t& count : made) --count;
}

void WarpGroups::endBlock() const {
  for (const Group& group : groups_) {
    if (group.open.empty()) continue;
    const Product& product = group.open.front();
    report(product.origin, product.wave,
           fmt::format("only {} of a warpgroup's 4 warps execute this wgmma", product.arrivals));
  }
}

void WarpGroups::report(uint32_t origin, unsigned wave, std::string message) const {
  scene_.report({FindingKind::BarrierDivergence, origin, 0}, 1, [&] {
    return scene_.finding(std::move(message), {scene_.place(origin, scene_.threadOf(wave, 0))});
  });
}

}  // namespace lockstep::check
