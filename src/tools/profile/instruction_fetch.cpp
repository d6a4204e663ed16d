#include "tools/profile/instruction_fetch.h"

#include "tools/profile/counters.h"

namespace lockstep::profile {

InstructionFetch::InstructionFetch(const Plan& plan, const Hardware& gpu, MemorySystem& caches,
                                   AddressMap& addresses, Tally& tally)
    : plan_(plan), caches_(caches), tally_(tally) {
  const CacheFacts& cache = gpu.caches.instruction;
  const std::vector<ListedInstruction>& code = plan.listing().instructions();
  const bool modelled = cache.bytes != 0 && !code.empty();
  resident_.assign(plan.stretches().size(), modelled ? 0 : ~uint64_t{0});
  if (!modelled) return;
  firstLine_ = code.front().position / kLineBytes;
  const uint64_t lines = code.back().position / kLineBytes + 1 - firstLine_;
  modelLine_ = addresses.reserve(lines);
  neverEvicts_ =
      modelLine_ == 0 && lines * kLineBytes <= cache.bytes && gpu.processors <= 64 * cache.sharedBy;
}

void InstructionFetch::fetch(uint32_t stretch, const Placement& placement) {
  if (neverEvicts_) resident_[stretch] |= uint64_t{1} << placement.route[kInstructionCache];
  for (const uint32_t instruction : plan_.stretches()[stretch].lineStarts) {
    const uint64_t line = plan_.listing()[instruction].position / kCodeLineBytes - 2 * firstLine_;
    MemoryEstimates counts;
    caches_.loadHalfLine(kInstructionCache, placement.route, 2 * modelLine_ + line, {}, counts);
    if (counts.caches[kInstructionCache].hits == 0)
      add(tally_.instructionMisses[instruction], counts);
  }
}

}  // namespace lockstep::profile
