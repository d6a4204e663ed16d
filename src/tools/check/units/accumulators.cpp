#include "tools/check/units/accumulators.h"

namespace lockstep::check {

void Accumulators::read(const engine::Event& event, const CheckSite& site) const {
  if (completions_.isRunning(event.wave, completions_.groupOf(event.wave, *site.earlyProduct)))
    report(event, *site.earlyProduct);
}

void Accumulators::follow(const Access& access) {
  const unsigned wave = access.event.wave;
  const ir::Operation* stored = access.site.earlyProduct;
  if (access.space != ir::Space::Local) {
    if (stored != nullptr) read(access.event, access.site);
    return;
  }
  forEachWord(
      access.addresses[std::countr_zero(access.lanes)], access.bytes(),
      [&](uint64_t word, unsigned /*mask*/) {
        const uint64_t key = word * scene_.waves + wave;
        if (stored != nullptr) {
          spilled_[key] = {stored, completions_.groupOf(wave, *stored)};
        } else if (const auto found = spilled_.find(key);
                   found != spilled_.end() && completions_.isRunning(wave, found->second.group)) {
          report(access.event, *found->second.product);
        }
      });
}

void Accumulators::report(const engine::Event& event, const ir::Operation& product) const {
  // Unoptimised code passes every operand on through calls and the stack.
  if (!scene_.kernel.build.optimised || event.lanes == 0) return;
  const unsigned thread = scene_.firstThread(event.wave, event.lanes);
  const uint32_t origin = event.operation.origin;
  // The keys of other races are places, which are small.
  scene_.report({FindingKind::Race, ~scene_.kernel.plan.site(event.tag).line, ~product.origin},
                std::popcount(event.lanes), [&] {
                  return scene_.finding(
                      "read of an accumulator races with the wgmma that writes it: " +
                          describeWait({.kind = Completion::Kind::GroupProducts}),
                      {scene_.place(origin, thread),
                       scene_.place(product.origin, thread, "the wgmma starts here")},
                      2);
                });
}

}  // namespace lockstep::check
