#include "tools/check/host/calls.h"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>

namespace lockstep::check {

using engine::Refusal;

FindingRecord HostCalls::describe(const Diagnosis& diagnosis, std::string message,
                                  const HostStack& caller) {
  FindingRecord record{.finding = {.kind = diagnosis.kind, .message = std::move(message)}};
  caller.addTo(record, {}, /*evenIfUnknown=*/true);
  diagnosis.addHistory(record);
  return record;
}

void HostCalls::report(const Diagnosis& diagnosis, std::string message,
                       const HostStack& caller) const {
  sink_(toLine(describe(diagnosis, std::move(message), caller)));
}

void HostCalls::refusedAccess(uint64_t address, uint64_t bytes, bool writes,
                              const HostStack& caller) const {
  const Diagnosis diagnosis = regions_.diagnose(address, bytes);
  report(
      diagnosis,
      fmt::format("this call {} {} bytes {}", writes ? "writes" : "reads", bytes, diagnosis.where),
      caller);
}

void HostCalls::refusedFree(uint64_t address) const {
  const Diagnosis diagnosis = regions_.diagnose(address, 0);
  const bool atStart = diagnosis.region && diagnosis.region->allocation.address == address;
  if (!atStart) return report(diagnosis, "this call frees a pointer " + diagnosis.where);
  if (diagnosis.region->freed) return freedTwice(address);
  report(diagnosis, fmt::format("this call cannot free {}, which is of another kind",
                                describeRegion(*diagnosis.region)));
}

void HostCalls::freedTwice(uint64_t address) const {
  Diagnosis diagnosis = regions_.diagnose(address, 0);
  diagnosis.kind = FindingKind::UseAfterFree;
  const std::string what = diagnosis.region ? describeRegion(*diagnosis.region) : "memory";
  report(diagnosis, fmt::format("this call frees {} a second time", what));
}

void HostCalls::usedUndefined(uint64_t address, std::string_view user,
                              const HostStack& caller) const {
  Diagnosis diagnosis = regions_.diagnose(address, 1);
  diagnosis.kind = FindingKind::Uninitialized;
  report(diagnosis, fmt::format("{} uses uninitialised memory {}", user, diagnosis.where), caller);
}

/// The finding is sent at once, in case of a crash, and is withdrawn if the error is read after
/// all.
void HostCalls::refused(const Refusal& refusal) {
  const HostStack caller = HostStack::capture();
  // No test on a GPU with more registers, or with another compiler, would show it.
  if (refusal.kind == Refusal::Kind::Registers)
    return report({.kind = FindingKind::InvalidLaunch}, "a GPU refuses this launch: " + refusal.why,
                  caller);
  if (!caller.dropsResult()) return;
  const bool isLaunch = refusal.kind == Refusal::Kind::Launch;
  const FindingKind kind = isLaunch                              ? FindingKind::InvalidLaunch
                           : refusal.kind == Refusal::Kind::Copy ? FindingKind::InvalidCopy
                                                                 : FindingKind::OutOfBounds;
  FindingRecord record = describe({.kind = kind},
                                  fmt::format("this {} is refused, and nothing reads the error: {}",
                                              isLaunch ? "launch" : "call", refusal.why),
                                  caller);
  const std::scoped_lock lock(mutex_);
  std::string& name = unread_[std::this_thread::get_id()];
  if (name.empty())
    name = fmt::format("{} {}", ::gettid(),
                       std::chrono::steady_clock::now().time_since_epoch().count());
  record.unreadError = name;
  hasUnread_ = true;
  sink_(toLine(record));
}

void HostCalls::errorRead() {
  if (!hasUnread_) return;
  const std::scoped_lock lock(mutex_);
  if (const auto entry = unread_.extract(std::this_thread::get_id()))
    sink_(std::string(kErrorRead) + entry.mapped());
  hasUnread_ = !unread_.empty();
}

void HostCalls::faulted(uint64_t address, bool writes,
                        const std::function<HostStack()>& stack) const {
  Diagnosis diagnosis = regions_.diagnose(address, 1);
  const std::shared_ptr<const Region> region =
      diagnosis.region ? diagnosis.region : regions_.find(address);
  if (!region) return;
  const char* access = writes ? "write" : "read";
  if (region->isHostVisible())
    return report(diagnosis, fmt::format("the host's {} is {}", access, diagnosis.where), stack());
  report(diagnosis,
         fmt::format("the host's {} is in device memory, {}: only kernels and copies such as "
                     "cudaMemcpy can reach that",
                     access, diagnosis.where),
         stack());
}

void HostCalls::reportLeaks(const Region& region) const {
  if (region.isProgramsOwn() && region.allocation.name.empty())
    report({.kind = FindingKind::Leak}, describeRegion(region) + " is never freed",
           region.allocatedBy);
  for (const auto& [address, block] : region.heapBlocks) {
    if (block.freedAt) continue;
    sink_(toLine({.finding = {.kind = FindingKind::Leak,
                              .message = fmt::format("a {}-byte block from malloc is never freed",
                                                     block.size),
                              .locations = {block.allocatedAt}}}));
  }
}

}  // namespace lockstep::check
