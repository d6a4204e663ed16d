#include "tools/check/trial/trial.h"

#include <ranges>

namespace lockstep::check {
namespace {

/// Each attempt may meet a few more places. After these many, all get tags.
constexpr unsigned kPatience = 2;

}  // namespace

Trial::Trial(Lessons& lessons, Work& work, Regions& regions, bool isParallel, unsigned attempt)
    : lessons_(lessons),
      work_(work),
      regions_(regions),
      isParallel_(isParallel),
      attempt_(attempt) {
  work.requireBackup();
}

Trial::Part& Trial::addPart() {
  const std::scoped_lock lock(mutex_);
  return parts_.emplace_back(*work_.backup, lessons_.tagsGlobal.size());
}

Trial::Verdict Trial::end(bool wasStopped) {
  if (parts_.empty()) return Verdict::Failed;
  Part& whole = parts_.front();
  for (Part& part : std::views::drop(parts_, 1)) {
    whole.hulls.add(part.hulls);
    whole.shouldTagShared.merge(part.shouldTagShared);
    whole.atomicKinds |= part.atomicKinds;
    whole.needsOrder |= part.needsOrder;
    wasStopped = wasStopped || !whole.claims.add(part.claims);
  }
  const bool hasLearnt = learn();
  if (!hasLearnt && !wasStopped) {
    keep();
    return Verdict::Passed;
  }
  undo();
  return hasLearnt ? Verdict::TryAgain : Verdict::Failed;
}

bool Trial::learn() {
  Part& whole = parts_.front();
  whole.hulls.findOverlaps(lessons_.tagsGlobal, whole.shouldTagGlobal);
  const auto tag = [&](const std::set<uint16_t>& places, std::vector<bool>& isTagged) {
    for (const uint16_t place : places) isTagged[place] = true;
    if (!places.empty() && attempt_ >= kPatience) isTagged.assign(isTagged.size(), true);
  };
  tag(whole.shouldTagShared, lessons_.tagsShared);
  tag(whole.shouldTagGlobal, lessons_.tagsGlobal);
  const bool lacksOrder = isParallel_ && (whole.needsOrder || std::popcount(whole.atomicKinds) > 1);
  lessons_.needsOrder |= lacksOrder;
  return lacksOrder || !whole.shouldTagShared.empty() || !whole.shouldTagGlobal.empty();
}

void Trial::keep() {
  ByteSet written;
  for (Part& part : parts_) {
    if (part.definesMemory) part.footprint.addWrittenTo(written);
    work_.footprint->add(std::move(part.footprint));
  }
  std::shared_ptr<Region> region;
  written.forEachRun([&](uint64_t address, uint64_t bytes) {
    for (const uint64_t end = address + bytes; address < end;) {
      if (!region || !region->allocation.contains(address, 1)) region = regions_.find(address);
      if (!region) return;
      const uint64_t offset = address - region->allocation.address;
      const uint64_t size = std::min(end - address, region->allocation.size - offset);
      if (region->contents) region->contents->define(offset, size);
      address += size;
    }
  });
}

void Trial::undo() {
  ByteSet written;
  for (const Part& part : parts_) part.footprint.addWrittenTo(written);
  work_.backup->restore(written);
}

}  // namespace lockstep::check
