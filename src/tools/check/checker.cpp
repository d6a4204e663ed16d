#include "tools/check/checker.h"

#include <fmt/format.h>

#include "support/kernel_names.h"
#include "tools/check/host/calls.h"
#include "tools/check/host/faults.h"
#include "tools/check/kernel_checker.h"
#include "tools/check/memory/annotations.h"

namespace lockstep::check {
namespace {

using engine::Allocation;
using engine::WorkKind;

class Checker final : public engine::DeviceObserver {
 public:
  Checker(RecordSink sink, CheckerOptions options)
      : sink_(std::move(sink)),
        options_(std::move(options)),
        state_(sink_, [this](Work& work, bool isFirst) { beginTurn(work, isFirst); }),
        calls_(state_.regions, sink_),
        annotations_(state_.regions, state_.streams) {
    if (options_.watchesHost)
      faults_.emplace([this](const FaultHandler::Fault& fault) { return handle(fault); });
  }

  void dismissed() override {
    state_.streams.stopGuarding();
    faults_.reset();
  }

  void allocated(const Allocation& allocation) override {
    state_.streams.allocated(allocation);
    state_.regions.add(allocation, /*isNew=*/true);
  }
  void inherited(const Allocation& allocation) override {
    state_.regions.add(allocation, /*isNew=*/false);
  }
  void released(const Allocation& allocation) override {
    state_.streams.released(allocation);
    state_.regions.retire(allocation.address);
  }
  void abandoned(const Allocation& allocation) override {
    if (const auto region = state_.regions.find(allocation.address)) calls_.reportLeaks(*region);
  }
  void processEnds() override {
    for (const std::shared_ptr<Region>& region : state_.regions.all()) calls_.reportLeaks(*region);
  }
  void annotated(const engine::Annotation& annotation) override { annotations_.add(annotation); }
  void ignored(std::string_view what) override {
    sink_(
        toLine({.finding = {.message = fmt::format("{} are not checked", what)}, .isNote = true}));
  }

  void refusedAccess(uint64_t address, uint64_t bytes, bool writes) override {
    calls_.refusedAccess(address, bytes, writes, currentCaller());
  }
  void refusedFree(uint64_t address) override { calls_.refusedFree(address); }
  void freedTwice(uint64_t address) override { calls_.freedTwice(address); }
  void refused(const engine::Refusal& refusal) override { calls_.refused(refusal); }
  void errorRead() override { calls_.errorRead(); }

  bool wantsTwins() const override { return options_.wrap != nullptr; }
  bool followsWork() const override { return true; }
  engine::WorkPointer submitted(const engine::WorkFacts& facts,
                                std::span<const engine::WorkPointer> after) override {
    return state_.streams.submit(facts, after);
  }
  void hostLearns(const engine::WorkPointer& work) override { state_.streams.hostLearns(work); }
  void hostWaits(bool waits) override { state_.progress.waitingHostThreads += waits ? 1 : -1; }

  void accessing(uint64_t address, uint64_t bytes, bool writes) override {
    Work* work = Work::current();
    const std::shared_ptr<Region> region = work != nullptr ? state_.regions.find(address) : nullptr;
    if (!region) return;
    const WorkKind kind = work->command->kind;
    state_.regions.settle(*region, work->serial);
    if (kind == WorkKind::Copy || kind == WorkKind::Fill || kind == WorkKind::LibraryCall)
      checkPiece(*region, address, bytes, writes);
    const Touch touch = kind == WorkKind::ValueWrite  ? Touch::Signals
                        : kind == WorkKind::ValueWait ? Touch::Polls
                        : writes                      ? Touch::Writes
                                                      : Touch::Reads;
    if (touch == Touch::Signals && region->isHostVisible()) state_.streams.signalHost(*work);
    work->footprint->add({0, touch}, *region, address, bytes);
  }

  void written(uint64_t address, uint64_t bytes, uint64_t source) override {
    const std::shared_ptr<Region> to = followed(address, bytes);
    if (!to) return;
    const uint64_t offset = address - to->allocation.address;
    const std::shared_ptr<Region> from = followed(source, bytes);
    if (from && !to->isHostVisible()) {
      to->contents->copy(offset, *from->contents, source - from->allocation.address, bytes);
    } else {
      to->contents->define(offset, bytes);
    }
  }

  bool findUndefined(uint64_t address, uint64_t bytes, std::span<uint8_t> flags) override {
    const std::shared_ptr<Region> region = followed(address, bytes);
    return region && !region->isHostVisible() &&
           region->contents->findUndefined(address - region->allocation.address, bytes, flags);
  }
  void setUndefined(uint64_t address, std::span<const uint8_t> flags) override {
    if (const std::shared_ptr<Region> region = followed(address, flags.size()))
      region->contents->setUndefined(address - region->allocation.address, flags);
  }
  void usedUndefined(uint64_t address, std::string_view user) override {
    calls_.usedUndefined(address, user, currentCaller());
  }

  std::unique_ptr<engine::KernelObserver> observeKernel(
      const engine::ObservedKernel& kernel) override {
    const uint64_t id = ++kernels_;
    if (id == 1) sink_(std::string(kKernelRan));
    bool isChosen = options_.kernels.empty();
    for (const std::string& wanted : options_.kernels) {
      if (!namesKernel(wanted, kernel.info.name)) continue;
      sink_(std::string(kKernelChosen) + wanted);
      isChosen = true;
    }
    if (!isChosen) return nullptr;
    auto checker = makeKernelChecker(state_, kernel, id, sink_, options_);
    return options_.wrap ? options_.wrap(kernel, std::move(checker)) : std::move(checker);
  }

 private:
  static HostStack currentCaller() {
    const Work* work = Work::current();
    return work != nullptr ? work->command->submittedBy : HostStack::capture();
  }

  void beginTurn(const Work& work, bool isFirst) {
    if (isFirst) annotations_.applyBefore(work);
    if (work.command->kind != WorkKind::UnwatchedLaunch) return;
    state_.progress.note();
    if (isFirst) state_.regions.forgetContents();
  }

  bool handle(const FaultHandler::Fault& fault) {
    if (fault.isInChild)
      return state_.streams.mayHaveGuarded(fault.address) && PageGuard::openPage(fault.address);
    const auto stack = [&] { return HostStack::captureFrom(fault.instruction); };
    if (state_.streams.handleFault(fault.address, fault.writes, stack)) return true;
    if (Work::current() == nullptr) calls_.faulted(fault.address, fault.writes, stack);
    return state_.streams.openFreed(fault.address);
  }

  /// An allocator may copy or fill what lies between its pieces, and all of its pool.
  void checkPiece(const Region& region, uint64_t address, uint64_t bytes, bool writes) const {
    const Pools& pools = region.pools;
    if (pools.pieceAt(address) && !pools.allows(address, bytes) &&
        !spansPieces(pools, address, bytes))
      calls_.refusedAccess(address, bytes, writes, Work::current()->command->submittedBy);
  }

  static bool spansPieces(const Pools& pools, uint64_t address, uint64_t bytes) {
    // A long copy comes in parts, of which only the first can be told from the others.
    constexpr uint64_t kLongCopy = 4 << 20;
    const engine::Range pool = pools.poolAt(address);
    return bytes >= kLongCopy || (pool.size != 0 && address + bytes >= pool.begin + pool.size &&
                                  (address - pool.begin) % kLongCopy == 0);
  }

  /// The region that holds these bytes, if it is known which of them are initialised.
  std::shared_ptr<Region> followed(uint64_t address, uint64_t bytes) const {
    std::shared_ptr<Region> region = state_.regions.find(address);
    return region && region->contents && region->allocation.contains(address, bytes) ? region
                                                                                     : nullptr;
  }

  RecordSink sink_;
  CheckerOptions options_;
  DeviceState state_;
  HostCalls calls_;
  Annotations annotations_;
  std::atomic<uint64_t> kernels_ = 0;
  std::optional<FaultHandler> faults_;
};

}  // namespace

std::unique_ptr<engine::DeviceObserver> makeChecker(RecordSink sink, CheckerOptions options) {
  return std::make_unique<Checker>(std::move(sink), std::move(options));
}

}  // namespace lockstep::check
