#include "check/checker.h"

#include <fmt/core.h>

#include "check/kernel_checker.h"

namespace lockstep::check {
namespace {

using device::Allocation;

class Checker final : public device::Observer {
 public:
  explicit Checker(RecordSink sink) : sink_(std::move(sink)) {}

  void allocated(const Allocation& allocation) override { state_.regions.add(allocation); }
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
    const std::shared_ptr<Region> to = state_.regions.find(address);
    if (!to || !to->contents || !to->allocation.contains(address, bytes)) return;
    const uint64_t offset = address - to->allocation.address;
    const std::shared_ptr<Region> from = state_.regions.find(source);
    if (from && from->contents && from->allocation.contains(source, bytes)) {
      to->contents->copy(offset, *from->contents, source - from->allocation.address, bytes);
    } else {
      to->contents->define(offset, bytes);
    }
  }

  std::unique_ptr<engine::KernelObserver> observeKernel(
      const device::ObservedKernel& kernel) override {
    if (kernels_ == 0) sink_(std::string(report::kKernelRan));
    return makeKernelChecker(state_, kernel, ++kernels_, sink_);
  }

 private:
  void reportCall(const Diagnosis& diagnosis, std::string message) const {
    report::FindingRecord record{
        .finding = {.kind = diagnosis.kind, .message = std::move(message), .locations = {{}}},
        .stacks = {HostStack::capture().frames()}};
    diagnosis.addHistory(record);
    sink_(report::toLine(record));
  }

  void reportLeaks(const Region& region) const {
    const auto send = [&](const std::string& what, FindingPlace place,
                          std::vector<report::HostFrame> stack) {
      sink_(report::toLine({.finding = {.kind = FindingKind::Leak,
                                        .message = what + " is never freed",
                                        .locations = {std::move(place)}},
                            .stacks = {std::move(stack)}}));
    };
    if (region.isProgramsOwn() && region.allocation.name.empty())
      send(describeRegion(region), {}, region.allocatedBy.frames());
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

std::unique_ptr<device::Observer> makeChecker(RecordSink sink) {
  return std::make_unique<Checker>(std::move(sink));
}

}  // namespace lockstep::check
