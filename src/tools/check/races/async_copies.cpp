#include "tools/check/races/async_copies.h"

#include <fmt/core.h>

namespace lockstep::check {

void AsyncCopies::beginBlock() {
  threads_.clear();
  byWord_.clear();
}

void AsyncCopies::start(const Access& access) {
  threads_.resize(scene_.threads);
  byWord_.resize(divideRoundingUp(scene_.launch.sharedBytes, 4));
  forEachBit(access.lanes, [&](unsigned lane) {
    const unsigned thread = scene_.threadOf(access.event.wave, lane);
    const Copy copy{&access.site, threads_[thread].committed,
                    static_cast<uint32_t>(access.addresses[lane]),
                    static_cast<uint16_t>(access.bytes()), static_cast<uint16_t>(thread)};
    threads_[thread].copies.push_back(copy);
    forEachWord(copy.offset, copy.bytes, [&](uint64_t word, unsigned) { byWord_[word] = copy; });
  });
}

void AsyncCopies::checkAgainstCopies(const Access& access) const {
  // Two copies are compared as any two writes are.
  if (access.event.operation.access.isAsynchronous) return;
  forEachBit(access.lanes, [&](unsigned lane) {
    checkAgainstCopies(access.site, scene_.threadOf(access.event.wave, lane),
                       access.addresses[lane], access.bytes(), access.writes());
  });
}

void AsyncCopies::checkAgainstCopies(const CheckSite& site, unsigned thread, uint32_t offset,
                                     uint32_t bytes, bool writes) const {
  if (byWord_.empty()) return;
  forEachWord(offset, bytes, [&](uint64_t word, unsigned) {
    const Copy& copy = byWord_[word];
    if (copy.site == nullptr) return;
    scene_.report({FindingKind::Race, site.place, copy.site->place}, 1, [&] {
      return scene_.finding(
          fmt::format("{} {} races with an asynchronous copy that has not been waited for: no "
                      "cp.async.wait_group for its group lies between them",
                      describeAccess(site, writes),
                      bounds_.locate(ir::Space::Shared, word * 4, 1).where),
          {scene_.place(site.origin(), thread),
           scene_.place(copy.site->origin(), copy.thread, "the copy starts here")},
          2);
    });
  });
}

void AsyncCopies::control(const engine::Event& event) {
  const uint64_t groupsLeft = event.operation.immediate;
  threads_.resize(scene_.threads);
  forEachBit(event.lanes, [&](unsigned lane) {
    auto& [committed, copies] = threads_[scene_.threadOf(event.wave, lane)];
    if (event.operation.opcode == ir::Opcode::CommitCopies) {
      ++committed;
      return;
    }
    while (!copies.empty() &&
           (groupsLeft == ir::kAllCopies || copies.front().group + groupsLeft < committed)) {
      complete(copies.front());
      copies.pop_front();
    }
  });
}

void AsyncCopies::complete(const Copy& copy) {
  forEachWord(copy.offset, copy.bytes, [&](uint64_t word, unsigned) {
    Copy& latest = byWord_[word];
    if (latest.thread == copy.thread && latest.group == copy.group) latest = {};
  });
  onCompletion_(*copy.site, copy.thread, copy.offset, copy.bytes);
}

}  // namespace lockstep::check
