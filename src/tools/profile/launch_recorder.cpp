#include "tools/profile/launch_recorder.h"

namespace lockstep::profile {
namespace {

using Action = Probe::Action;

constexpr std::array kFloatEventKinds{"nan", "infinity", "denormal"};

/// Within a block, a stretch ticks at each multiple of this many runs.
constexpr uint64_t kRunsPerTick = 1 << 14;

std::array<uint32_t, 3> toArray(Dim3 position) { return {position.x, position.y, position.z}; }

}  // namespace

class LaunchRecorder::Runner final : public engine::BlockObserver {
 public:
  explicit Runner(LaunchRecorder& launch)
      : launch_(launch),
        tally_(launch.tally_),
        probes_(launch.plan_.probes().data()),
        waves_(divideRoundingUp(launch.launch_.block.volume(), launch.width_)) {}

  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner() override { settle(); }

  void beginBlock(uint64_t block) override {
    placement_ = {block, static_cast<uint32_t>(block % launch_.processors_),
                  launch_.workspace_.caches.routeOf(block)};
    for (uint64_t threads = launch_.launch_.block.volume(); Wave& wave : waves_) {
      wave.idle.start(lowBits(std::min<uint64_t>(threads, launch_.width_)));
      wave.hasMet = {};
      threads -= launch_.width_;
    }
  }

  void yielded(std::span<const engine::Standstill> /*lanes*/) override { closeUnitRequest(); }

  void endBlock() override {
    settle();
    ++launch_.blocksDone_;
    launch_.tick_();
  }

  uint64_t before(const engine::Event& event) override {
    const Probe& probe = probes_[event.tag];
    closeUnitRequest();
    if (probe.countsStretch) countStretch(probe, event);
    switch (probe.action) {
      case Action::None:
        break;
      case Action::Access:
        launch_.accesses_.access(probe, event, placement_);
        break;
      case Action::ScalarLoad:
        launch_.accesses_.loadScalar(probe, event, placement_);
        break;
      case Action::Request:
        request_ = &probe;
        break;
      case Action::Branch:
      case Action::NarrowMask:
        branch(probe, event, event.operand(0).mask() & event.lanes);
        break;
      case Action::IndirectCall:
        branch(probe, event, lanesLikeTheFirst(event));
        break;
      case Action::WaterfallTrip:
        ++tally_.sites[probe.site].waterfallTrips;
        ++tally_.sites[probe.site].waterfallLoops;
        break;
      case Action::WaterfallRepeat:
        if (event.operands.empty() || event.operand(0).mask() != 0) repeatWaterfall(probe);
        break;
    }
    return 0;
  }

  void uses(const engine::UnitPlace& place, uint32_t bytes, Use use) override {
    if (request_ == nullptr || place.memory != engine::UnitPlace::Memory::Global ||
        use == Use::Describe)
      return;
    const ir::Opcode opcode = use == Use::Read    ? ir::Opcode::Load
                              : use == Use::Write ? ir::Opcode::Store
                                                  : ir::Opcode::Atomic;
    launch_.accesses_.accessForUnit(*request_, placement_, opcode, place.address, bytes);
  }

  void multiplies(uint64_t flops) override { tally_.sites[request_->site].matrixFlops += flops; }

  void after(const engine::Event& event) override {
    for (size_t index = 0; index < event.results.size(); ++index) noteFloatEvents(event, index);
  }

 private:
  void noteFloatEvents(const engine::Event& event, size_t index) {
    const Probe& probe = probes_[event.tag];
    const std::array<uint64_t, 3> unusual = classify(event.result(index), probe.result.exponent);
    for (unsigned kind = 0; kind < unusual.size(); ++kind) {
      uint64_t& hasMet = waves_[event.wave].hasMet[kind];
      const uint64_t first = unusual[kind] & event.lanes & ~hasMet;
      if (first == 0) continue;
      hasMet |= first;
      launch_.addFloatEvent(kind, probe, placement_.block,
                            event.wave * launch_.width_ + std::countr_zero(first),
                            std::popcount(first));
    }
  }

  struct Wave {
    IdleLanes idle;
    std::array<uint64_t, 3> hasMet{};  ///< The lanes that have had each kind of float event.
  };

  LOCKSTEP_EACH_SIMD_LEVEL void countStretch(const Probe& probe, const engine::Event& event);

  void branch(const Probe& probe, const engine::Event& event, uint64_t taken) {
    if (taken == event.lanes) return;
    waves_[event.wave].idle.blame(probe.site);
    if (taken == 0) return;
    // A jump table may split the lanes several times in one run.
    const uint64_t run = tally_.stretches[probe.stretch].runs;
    if (std::exchange(launch_.lastDivergentRun_[probe.site], run) == run && probe.spread) return;
    ++tally_.sites[probe.site].divergentBranches;
    if (!tally_.wantsSample(probe.site, 1)) return;
    tally_.keepSample(probe.site, {.blockIndex = placement_.block,
                                   .wave = event.wave,
                                   .activeMask = event.lanes,
                                   .takenMask = taken});
  }

  static uint64_t lanesLikeTheFirst(const engine::Event& event) {
    const engine::Row row = event.operand(0);
    uint64_t alike = 0;
    forEachBit(event.lanes, [&](unsigned lane) {
      alike |= uint64_t{row[lane] == row[std::countr_zero(event.lanes)]} << lane;
    });
    return alike;
  }

  /// The trip that follows starts no new loop.
  void repeatWaterfall(const Probe& probe) {
    uint64_t& loops = tally_.sites[probe.site].waterfallLoops;
    loops -= loops != 0 ? 1 : 0;
  }

  /// The lanes that hold a NaN, an infinity and a denormal.
  LOCKSTEP_EACH_SIMD_LEVEL std::array<uint64_t, 3> classify(const engine::Row& row,
                                                            uint64_t infinity) const;

  void closeUnitRequest() {
    if (request_ == nullptr) [[likely]]
      return;
    request_ = nullptr;
    if (launch_.accesses_.hasOpenRequest()) launch_.accesses_.closeOpenRequest();
  }

  void settle() {
    if (launch_.accesses_.hasOpenRequest()) launch_.accesses_.closeOpenRequest();
    for (Wave& wave : waves_) wave.idle.settle(tally_.sites);
  }

  LaunchRecorder& launch_;
  Tally& tally_;
  const Probe* probes_;
  std::vector<Wave> waves_;
  Placement placement_;
  const Probe* request_ = nullptr;  ///< That which a unit is serving.
};

LOCKSTEP_EACH_SIMD_LEVEL void LaunchRecorder::Runner::countStretch(const Probe& probe,
                                                                   const engine::Event& event) {
  if (launch_.accesses_.hasOpenRequest()) launch_.accesses_.closeOpenRequest();
  Tally::StretchCounts& counts = tally_.stretches[probe.stretch];
  counts.lanes += std::popcount(event.lanes);
  waves_[event.wave].idle.run(event.lanes, probe.vectorInstructions, tally_.sites);
  launch_.fetch_.run(probe.stretch, placement_);
  if (++counts.runs % kRunsPerTick == 0) launch_.tick_();
}

LOCKSTEP_EACH_SIMD_LEVEL std::array<uint64_t, 3> LaunchRecorder::Runner::classify(
    const engine::Row& row, uint64_t infinity) const {
  constexpr unsigned kHalf = 32;
  std::array<uint64_t, 64> words;
  row.copyTo(words.data(), launch_.width_);
  std::array<uint64_t, 3> lanes{};
  for (unsigned start = 0; start < launch_.width_; start += kHalf) {
    Vector<uint64_t, kHalf> sizes;
    std::memcpy(&sizes, &words[start], sizeof sizes);
    sizes &= infinity | (infinity - 1);
    lanes[0] |= uint64_t{trueBits(sizes > infinity)} << start;
    lanes[1] |= uint64_t{trueBits(sizes == infinity)} << start;
    lanes[2] |= uint64_t{trueBits(sizes - 1 < (infinity & -infinity) - 1)} << start;
  }
  return lanes;
}

LaunchRecorder::LaunchRecorder(const Plan& plan, const engine::Launch& launch, unsigned width,
                               const Hardware& gpu, Workspace& workspace,
                               std::vector<unsigned> sampleCosts, std::function<void()> tick)
    : plan_(plan),
      launch_(launch),
      width_(width),
      processors_(gpu.processors),
      workspace_(workspace),
      tick_(std::move(tick)),
      tally_{.stretches = std::vector<Tally::StretchCounts>(plan.stretches().size()),
             .sites = std::vector<Counters>(plan.sites().size()),
             .sampleCosts = std::move(sampleCosts)},
      addresses_(*launch.memory),
      fetch_(plan, gpu, workspace.caches, addresses_, tally_),
      accesses_(plan, launch, width, gpu.processors, workspace, addresses_, tally_),
      lastDivergentRun_(plan.sites().size()) {}

std::unique_ptr<engine::BlockObserver> LaunchRecorder::observeRunner() {
  return std::make_unique<Runner>(*this);
}

void LaunchRecorder::addFloatEvent(unsigned kind, const Probe& probe, uint64_t block,
                                   uint32_t firstThread, unsigned threads) {
  std::vector<FloatEvent>& events = tally_.floatEvents;
  const auto [slot, isNew] =
      floatEventIndices_.try_emplace({probe.instruction, kind}, events.size());
  if (isNew) {
    events.push_back({.kind = kFloatEventKinds[kind],
                      .instruction = probe.instruction,
                      .source = plan_.listing()[probe.result.placedAt].source,
                      .block = toArray(launch_.grid.position(block)),
                      .thread = toArray(launch_.block.position(firstThread))});
  }
  events[slot->second].threads += threads;
}

}  // namespace lockstep::profile
