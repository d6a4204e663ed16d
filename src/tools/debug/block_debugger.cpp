#include "tools/debug/block_debugger.h"

#include "support/bits.h"

namespace lockstep::debug {
namespace {

using engine::Event;
using engine::UnitPlace;
using ir::Opcode;
using At = Moment::Kind;

/// Set while a block's checker is at work on this thread.
thread_local std::vector<std::string>* caughtFindings = nullptr;

bool holdsNan(uint64_t bits, uint64_t exponent) {
  return (bits & lowBits(std::bit_width(exponent))) > exponent;
}

class BlockDebugger final : public engine::BlockObserver {
 public:
  BlockDebugger(Timeline& timeline, KernelMap& map, const engine::Launch& launch,
                const engine::BlockState& block, std::unique_ptr<engine::BlockObserver> checker)
      : timeline_(timeline), threads_(map, launch, block), checker_(std::move(checker)) {
    timeline_.add(threads_);
  }
  ~BlockDebugger() override { timeline_.remove(threads_); }
  BlockDebugger(const BlockDebugger&) = delete;
  BlockDebugger& operator=(const BlockDebugger&) = delete;

  BlockObserver& innermost() override { return checker_ ? *checker_ : *this; }

  void beginBlock(uint64_t block) override {
    threads_.beginBlock(block);
    timeline_.beginBlock(block);
    check(&BlockObserver::beginBlock, block);
  }

  void endBlock() override {
    check(&BlockObserver::endBlock);
    threads_.block.reset();
  }

  uint64_t before(const Event& event) override {
    const Site& site = threads_.map.sites[event.tag];
    wave_ = event.wave;
    if (site.operation->opcode == Opcode::Mark) begin(event, site);
    uint64_t skipped = 0;
    if (site.checked.before && (!site.checked.onlyTraced || (tracedWaves >> event.wave & 1) != 0))
      check([&](BlockObserver& checker) { skipped = checker.before(forChecker(event, site)); });
    return site.own.before ? skipped | follow(event, skipped) : skipped;
  }

  void after(const Event& event) override {
    const Site& site = threads_.map.sites[event.tag];
    if (site.checked.after) check(&BlockObserver::after, forChecker(event, site));
    if (!site.own.after) return;
    if (site.operation->opcode == Opcode::Clock) {
      event.result(0).set(0, timeline_.history.readClock(event.result(0)[0]));
    } else if (site.exponent != 0) {
      lookForNans(event, site.exponent);
    } else if (writes_.lanes != 0) {
      timeline_.pass({At::Write, threads_, wave_, writes_.lanes, nullptr, &writes_});
    }
  }

  void yielded(std::span<const engine::Standstill> lanes) override {
    if (threads_.map.kernel.callsHost) timeline_.history.obstacle = "waited for the host to print";
    check(&BlockObserver::yielded, lanes);
  }
  void deadlocked(std::span<const engine::Standstill> lanes) override {
    check(&BlockObserver::deadlocked, lanes);
  }

  void stopped() override {
    const std::optional<engine::Fault> fault = threads_.launch.control->fault();
    if (fault && fault->block == threads_.block) timeline_.fault(*fault);
  }

  void uses(const UnitPlace& place, uint32_t bytes, Use use) override {
    if (place.memory == UnitPlace::Memory::Global && use != Use::Read && use != Use::Describe)
      timeline_.history.save(place.address, bytes);
    check(&BlockObserver::uses, place, bytes, use);
  }
  void starts(unsigned lane, const UnitPlace* barrier) override {
    check(&BlockObserver::starts, lane, barrier);
  }
  void copies(const UnitPlace& from, const UnitPlace& to, uint32_t bytes) override {
    check(&BlockObserver::copies, from, to, bytes);
  }
  void signals(const UnitPlace& barrier, unsigned lane, bool isLate) override {
    check(&BlockObserver::signals, barrier, lane, isLate);
  }
  void counts(const UnitPlace& barrier, bool isLate, bool endsPhase) override {
    check(&BlockObserver::counts, barrier, isLate, endsPhase);
  }
  void tests(const UnitPlace* barrier, uint32_t lanes, bool passes) override {
    check(&BlockObserver::tests, barrier, lanes, passes);
  }
  void clusterBarrierCompletes() override { check(&BlockObserver::clusterBarrierCompletes); }

 private:
  static Event forChecker(Event event, const Site& site) {
    event.tag = site.checked.tag;
    return event;
  }

  template <class Call, class... Arguments>
  void check(Call call, const Arguments&... arguments) {
    if (!checker_) return;
    std::vector<std::string> findings;
    caughtFindings = &findings;
    std::invoke(call, *checker_, arguments...);
    caughtFindings = nullptr;
    tracedWaves = checker_->tracedWaves;
    for (const std::string& record : findings)
      timeline_.find({At::Instruction, threads_, wave_, threads_.waves[wave_].lanes}, record);
  }

  void begin(const Event& event, const Site& site) {
    threads_.mark(event);
    const Moment instruction{At::Instruction, threads_, wave_, event.lanes};
    if (site.statement == DebugInfo::kNone || !arrive(event.lanes, site.statement, &instruction))
      timeline_.pass(instruction);
  }

  /// True if that is a moment, which then has the companion.
  bool arrive(uint64_t lanes, uint32_t statement, const Moment* companion) {
    const Arrival arrival = threads_.arrive(wave_, lanes, statement);
    if (arrival.lanes != 0)
      timeline_.pass({At::Line, threads_, wave_, arrival.lanes, &arrival, nullptr,
                      std::exchange(companion, nullptr)});
    if (arrival.returned != 0)
      timeline_.pass({At::Return, threads_, wave_, arrival.returned, nullptr, nullptr, companion});
    return (arrival.lanes | arrival.returned) != 0;
  }

  void leave(uint64_t lanes) {
    threads_.leave(wave_, lanes);
    timeline_.pass({At::Return, threads_, wave_, lanes});
  }

  /// Gives the lanes whose store is only a note.
  uint64_t follow(const Event& event, uint64_t skipped) {
    switch (event.operation.opcode) {
      case Opcode::Store:
      case Opcode::Atomic:
        return write(event, skipped);
      case Opcode::Call:
      case Opcode::CallIndirect:
        if (!threads_.map.hasNotes) threads_.enter(wave_, event.lanes);
        break;
      case Opcode::Return:
        if (!threads_.map.hasNotes) leave(event.lanes);
        break;
      case Opcode::Service:
        if (static_cast<ir::Service>(event.operation.immediate) >= ir::Service::Allocate)
          timeline_.history.obstacle = "called malloc or free, or launched a kernel";
        break;
      case Opcode::Exit: {
        const bool endsWave = threads_.map.program.divergence == ir::Divergence::ByMask;
        const uint64_t lanes = endsWave ? threads_.state.liveLanes[wave_] : event.lanes;
        timeline_.pass({At::Exit, threads_, wave_, lanes});
        threads_.waves[wave_].exited |= lanes;
        break;
      }
      default:
        break;
    }
    return 0;
  }

  uint64_t write(const Event& event, uint64_t skipped) {
    const ir::Access& access = event.operation.access;
    event.operand(0).copyTo(writes_.addresses.data(), threads_.width);
    writes_.lanes = 0;
    if (event.lanes == 0) return 0;
    if (Note::isAt(writes_.addresses[std::countr_zero(event.lanes)])) {
      // The optimiser may have merged the notes of two paths.
      for (uint64_t left = event.lanes; left != 0;) {
        const uint64_t address = writes_.addresses[std::countr_zero(left)];
        uint64_t lanes = 0;
        forEachBit(left, [&](unsigned lane) {
          lanes |= uint64_t{writes_.addresses[lane] == address} << lane;
        });
        if (Note::at(address).kind == NoteKind::Debug) takeNote(event, lanes, Note::at(address));
        left &= ~lanes;
      }
      return event.lanes;
    }
    const uint64_t aperture = access.space == ir::Space::Shared  ? ir::kSharedAperture
                              : access.space == ir::Space::Local ? ir::kLocalAperture
                                                                 : 0;
    for (unsigned lane = 0; lane < threads_.width; ++lane) writes_.addresses[lane] |= aperture;
    writes_.lanes = event.lanes & ~skipped;
    writes_.bytes = access.bytes();
    timeline_.prepare(threads_, wave_, writes_,
                      access.space != ir::Space::Shared && access.space != ir::Space::Local);
    return 0;
  }

  void takeNote(const Event& event, uint64_t lanes, Note note) {
    switch (static_cast<DebugNote>(note.detail)) {
      case DebugNote::Enter:
        return threads_.enter(wave_, lanes);
      case DebugNote::Leave:
        return leave(lanes);
      case DebugNote::Statement:
        arrive(lanes, note.size, nullptr);
        return;
      case DebugNote::Variable:
        forEachBit(lanes, [&](unsigned lane) {
          const uint64_t high =
              event.operation.access.elementBytes == 8 ? 0 : event.operand(2)[lane];
          threads_.declare(wave_, lane, {note.size, event.operand(1)[lane] | high << 32});
        });
    }
  }

  void lookForNans(const Event& event, uint64_t exponent) {
    uint64_t lanes = 0;
    for (size_t index = 0; index < event.results.size(); ++index)
      forEachBit(event.lanes, [&](unsigned lane) {
        lanes |= uint64_t{holdsNan(event.result(index)[lane], exponent)} << lane;
      });
    if (lanes != 0) timeline_.pass({At::Nan, threads_, wave_, lanes});
  }

  Timeline& timeline_;
  Threads threads_;
  std::unique_ptr<engine::BlockObserver> checker_;
  unsigned wave_ = 0;  ///< That of the last event.
  Writes writes_;
};

}  // namespace

void catchFinding(const std::string& record) {
  if (caughtFindings != nullptr) caughtFindings->push_back(record);
}

std::unique_ptr<engine::BlockObserver> makeBlockDebugger(
    Timeline& timeline, KernelMap& map, const engine::Launch& launch,
    const engine::BlockState& block, std::unique_ptr<engine::BlockObserver> checker) {
  return std::make_unique<BlockDebugger>(timeline, map, launch, block, std::move(checker));
}

}  // namespace lockstep::debug
