#include "tools/check/checker.h"

#include <fmt/core.h>

#include "tools/check/kernel_checker.h"

namespace lockstep::check {
namespace {

using engine::Allocation;

class Checker final : public engine::DeviceObserver {
 public:
  explicit Checker(RecordSink sink) : sink_(std::move(sink)) {}

  void allocated(const Allocation& allocation) override {
    state_.regions.add(allocation, /*isNew=*/true);
  }
  void inherited(const Allocation& allocation) override {
    state_.regions.add(allocation, /*isNew=*/false);
  }
  void released(const Allocation& allocation) override {
    state_.regions.retire(allocation.address);
  }

  void abandoned(const Allocation& allocation) override {
    if (const auto region = state_.regions.find(allocation.address)) reportLeaks(*region);
  }

  void processEnds() override {
    for (const std::shared_ptr<Region>& region : state_.regions.all()) reportLeaks(*region);
  }

  void refusedAccess(uint64_t address, uint64_t bytes, bool writes) override {
    const Diagnosis diagnosis = state_.regions.diagnose(address, bytes);
    reportCall(diagnosis, fmt::format("this call {} {} bytes {}", writes ? "writes" : "reads",
                                      bytes, diagnosis.where));
  }

  void refusedFree(uint64_t address) override {
    const Diagnosis diagnosis = state_.regions.diagnose(address, 0);
    const bool atStart = diagnosis.region && diagnosis.region->allocation.address == address;
    if (!atStart) return reportCall(diagnosis, "this call frees a pointer " + diagnosis.where);
    if (diagnosis.region->freed) return freedTwice(address);
    reportCall(diagnosis, fmt::format("this call cannot free {}, which is of another kind",
                                      describeRegion(*diagnosis.region)));
  }

  void freedTwice(uint64_t address) override {
    Diagnosis diagnosis = state_.regions.diagnose(address, 0);
    diagnosis.kind = FindingKind::UseAfterFree;
    const std::string what = diagnosis.region ? describeRegion(*diagnosis.region) : "memory";
    reportCall(diagnosis, fmt::format("this call frees {} a second time", what));
  }

  void hostWaits(bool waits) override { state_.progress.waitingHostThreads += waits ? 1 : -1; }

  void written(uint64_t address, uint64_t bytes, uint64_t source) override {
    const std::shared_ptr<Region> to = followed(address, bytes);
    if (!to) return;
    const uint64_t offset = address - to->allocation.address;
    if (const std::shared_ptr<Region> from = followed(source, bytes)) {
      to->contents->copy(offset, *from->contents, source - from->allocation.address, bytes);
    } else {
      to->contents->define(offset, bytes);
    }
  }

  bool findUndefined(uint64_t address, uint64_t bytes, std::span<uint8_t> flags) override {
    const std::shared_ptr<Region> region = followed(address, bytes);
    return region &&
           region->contents->findUndefined(address - region->allocation.address, bytes, flags);
  }

  void setUndefined(uint64_t address, std::span<const uint8_t> flags) override {
    if (const std::shared_ptr<Region> region = followed(address, flags.size()))
      region->contents->setUndefined(address - region->allocation.address, flags);
  }

  void usedUndefined(uint64_t address, std::string_view user) override {
    Diagnosis diagnosis = state_.regions.diagnose(address, 1);
    diagnosis.kind = FindingKind::Uninitialized;
    reportCall(diagnosis, fmt::format("{} uses uninitialised memory {}", user, diagnosis.where));
  }

  std::unique_ptr<engine::KernelObserver> observeKernel(
      const engine::ObservedKernel& kernel) override {
    if (kernels_ == 0) sink_(std::string(kKernelRan));
    return makeKernelChecker(state_, kernel, ++kernels_, sink_);
  }

 private:
  /// The region that holds these bytes, if it is known which of them are initialised.
  std::shared_ptr<Region> followed(uint64_t address, uint64_t bytes) const {
    std::shared_ptr<Region> region = state_.regions.find(address);
    return region && region->contents && region->allocation.contains(address, bytes) ? region
                                                                                     : nullptr;
  }

  void reportCall(const Diagnosis& diagnosis, std::string message) const {
    const HostStack caller = HostStack::capture();
    FindingRecord record{.finding = {.kind = diagnosis.kind,
                                     .message = std::move(message),
                                     .locations = {caller.place()}},
                         .stacks = {caller.frames()}};
    diagnosis.addHistory(record);
    sink_(toLine(record));
  }

  void reportLeaks(const Region& region) const {
    const auto send = [&](const std::string& what, FindingPlace place,
                          std::vector<HostFrame> stack) {
      sink_(toLine({.finding = {.kind = FindingKind::Leak,
                                .message = what + " is never freed",
                                .locations = {std::move(place)}},
                    .stacks = {std::move(stack)}}));
    };
    if (region.isProgramsOwn() && region.allocation.name.empty())
      send(describeRegion(region), region.allocatedBy.place(), region.allocatedBy.frames());
    for (const auto& [address, block] : region.heapBlocks) {
      if (!block.freedAt)
        send(fmt::format("a {}-byte block from malloc", block.size), block.allocatedAt, {});
    }
  }

  RecordSink sink_;
  DeviceState state_;
  std::atomic<uint64_t> kernels_ = 0;
};

}  // namespace

std::unique_ptr<engine::DeviceObserver> makeChecker(RecordSink sink) {
  return std::make_unique<Checker>(std::move(sink));
}

}  // namespace lockstep::check
