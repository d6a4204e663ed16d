#include "virtual_gpu/device/launch/launch.h"

#include <fmt/core.h>

#include "support/bits.h"
#include "target/residency.h"
#include "virtual_gpu/device/code/kernel_code.h"
#include "virtual_gpu/device/launch/block_dispenser.h"
#include "virtual_gpu/device/launch/children.h"
#include "virtual_gpu/device/launch/faults.h"
#include "virtual_gpu/device/launch/launch_memory.h"
#include "virtual_gpu/device/launch/services.h"

namespace lockstep::device {
namespace {

constexpr auto kCountedBlockTime = std::chrono::microseconds(50);

/// About what it costs the two threads to hand a launch over.
constexpr auto kBriefLaunch = std::chrono::microseconds(10);
/// If a launch with loops turns out to be long after all, no more blocks than this share a worker.
constexpr uint64_t kMostBlocksIfUnsure = 4;

/// Under a tool, a launch counts as stalled once its blocks have only yielded for this long.
constexpr auto kStallTime = std::chrono::milliseconds(20);
constexpr uint64_t kStallTurns = 16;

/// A prime, so that a block is not always caught at the same place.
constexpr uint32_t kTripsPerInterruption = 509;

/// Puts a twin in the kernel's place, if the observer wants to watch that.
std::shared_ptr<KernelCode> chooseCode(FunctionPointer& function) {
  const engine::DeviceObserver* tool = function->module().device().observer();
  Function* const watched = tool != nullptr && tool->wantsTwins() && function->twin != nullptr
                                ? function->twin
                                : function.get();
  std::shared_ptr<KernelCode> code = watched->code();
  if (code->observer() != nullptr && !code->observer()->wantsLaunch()) return function->plainCode();
  if (watched != function.get()) function = FunctionPointer(function, watched);
  return code;
}

class Launch final : public Command {
 public:
  Launch(Context& context, LaunchRequest request);

  /// Null unless the kernel can have any.
  const std::shared_ptr<Children>& children() const { return children_; }

  bool offersWork() const override {
    if (phase_ != Phase::Running) return phase_ == Phase::Queued;
    return control_.stopped() ? blocks_->idle() : blocks_->offersWork();
  }

  bool takeTurn(Turn& turn) override {
    if (phase_ == Phase::Queued) {
      phase_ = Phase::Starting;
      turn.unlocked([this] { guarded([this] { start(); }); });
      phase_ = Phase::Running;
    }
    if (!control_.stopped()) runBlocks(turn);
    if (control_.stopped() ? !blocks_->idle() : !blocks_->finished()) return false;
    phase_ = Phase::Ending;
    bool repeats = false;
    turn.unlocked([&] { guarded([&] { repeats = end(); }); });
    if (repeats) phase_ = Phase::Running;
    return !repeats;
  }

  void cancel() override { control_.cancel(); }
  bool mayBeEndless() const override { return code_->mayLoop(); }
  bool isBrief() const override { return isBrief_; }
  bool isStalled() const override { return isStalled_; }
  bool isParallel() const override { return phase_ == Phase::Running && workers_ > 1; }

  engine::WorkFacts facts() const override {
    using enum engine::WorkKind;
    return {.kind = code_->observer() != nullptr ? Launch : UnwatchedLaunch,
            .caller = launch_.caller,
            .mayPoll = code_->mayPoll()};
  }

 private:
  enum class Phase { Queued, Starting, Running, Ending };

  /// Within one turn.
  struct TimeSpent {
    Clock::duration interpreted{};
    Clock::duration takenOver{};
  };

  bool expectsToBeBrief() const;
  void start();
  void prepareBlocks();
  void watchForStall(engine::RunStatus status, Clock::time_point now);
  void runBlocks(Turn& turn);
  engine::RunStatus run(Assignment& assignment, Clock::time_point& now, TimeSpent& spent);
  /// True if it is to run again instead.
  bool end();
  void finish();
  ir::PrintedText collectText() const;
  void reportFault(engine::Fault fault, const std::string& failedAssertions);
  Function& function() const { return *request_.function; }

  /// There is no caller to throw to on a worker, so an error fails the context.
  template <class Step>
  void guarded(Step step) {
    try {
      step();
    } catch (const std::exception& error) {
      context_.reportFailure(
          fmt::format("cannot run kernel {}: {}", function().displayName(), error.what()), {});
      context_.fail(Failure::Other);
    }
  }

  Context& context_;
  LaunchRequest request_;
  std::shared_ptr<const Variables> variables_;
  std::shared_ptr<KernelCode> code_;
  std::shared_ptr<Children> children_ =
      code_->hasChildren() ? std::make_shared<Children>(context_, request_.function) : nullptr;
  KernelCode::Variant& variant_;
  uint64_t id_;
  bool isBrief_ = expectsToBeBrief();
  Phase phase_ = Phase::Queued;
  engine::LaunchControl control_;
  std::optional<LaunchServices> services_;
  engine::Launch launch_;
  std::optional<LaunchMemory> memory_;
  std::unique_ptr<engine::LaunchObserver> observer_;
  unsigned workers_ = 1;
  std::optional<BlockDispenser> blocks_;
  uint64_t yieldsInARow_ = 0;
  Clock::time_point firstYield_;
  bool isStalled_ = false;
  /// An observed launch goes by this clock, so that its blocks take the same turns in every run.
  Clock::time_point countedTime_ = Clock::now();
};

Launch::Launch(Context& context, LaunchRequest request)
    : context_(context),
      request_(inBlocks(std::move(request))),
      variables_(function().module().variablesIn(context)),
      code_(chooseCode(request_.function)),
      variant_(code_->variantFor(
          {request_.block, function().info().staticSharedBytes, function().info().argumentBytes})),
      id_(context.device().nextLaunchId()) {
  const ir::KernelInfo& info = function().info();
  const uint64_t stackBytes = info.dynamicStack ? alignUp(context.limits().stackBytes, 16) : 0;
  const uint32_t sharedBytes = info.staticSharedBytes + request_.dynamicSharedBytes;
  // RDNA3 ignores only what lies past the last granule of a block's shared memory.
  const uint32_t granule =
      code_->program().forgivingSharedMemory ? sharedGranuleOf(function().module().hardware()) : 1;
  if (info.printsToBuffer || code_->prints()) context.limits().printBytesAreFixed = true;
  const bool switches = code_->switchesEngines() && request_.clusterShape().volume() == 1;
  launch_ = {.grid = request_.grid,
             .block = request_.block,
             .cluster = request_.clusterShape(),
             .usesUnits = code_->usesUnits(),
             .tripsPerInterruption = switches ? kTripsPerInterruption : 0,
             .schedule = context.device().settings().schedule,
             .sharedBytes = static_cast<uint32_t>(alignUp(sharedBytes, granule)),
             .declaredSharedBytes = sharedBytes,
             .dynamicSharedBytes = request_.dynamicSharedBytes,
             .localBytes = static_cast<uint32_t>(info.localBytes + stackBytes),
             .segmentAddresses = variables_->addresses,
             .memory = &context.reachableMemory(),
             .control = &control_,
             .caller = request_.caller.line != 0 ? &request_.caller : nullptr};
}

bool Launch::expectsToBeBrief() const {
  const Clock::duration each = variant_.timePerBlock;
  const uint64_t blocks = request_.grid.volume();
  // A caller that can be interrupted must not get stuck in a loop.
  const bool mayLoopHere = blocks <= kMostBlocksIfUnsure && interruptPoll() == nullptr;
  return each != Clock::duration() && blocks <= static_cast<uint64_t>(kBriefLaunch / each) &&
         context_.device().observer() == nullptr && !code_->mayPoll() && !request_.cooperative &&
         (mayLoopHere || !code_->mayLoop());
}

void Launch::start() {
  prepareBlocks();
  if (context_.failure() != Failure::None) return control_.cancel();
  memory_.emplace(context_, request_, id_, launch_.localBytes, launch_.segmentAddresses);
  launch_.arguments = memory_->arguments();
  if (code_->observer() == nullptr) return;
  launch_.describeFault = [this](const engine::Fault& fault) {
    return describeFault(fault, function().displayName(), code_->program(), launch_,
                         context_.device().memory());
  };
  observer_ = code_->observer()->beginLaunch(launch_);
  launch_.observer = observer_.get();
  prepareBlocks();
}

void Launch::prepareBlocks() {
  workers_ = !observer_ || observer_->isParallel() ? context_.device().scheduler().threads() : 1;
  launch_.services = &services_.emplace(context_, request_.grid, request_.block, children_.get());
  blocks_.emplace(request_.grid.volume() / request_.clusterShape().volume(), workers_,
                  BlockDispenser::Options{.cooperative = request_.cooperative,
                                          .inBatches = code_->cancelsClusters(),
                                          .mayContend = code_->mayContend() && !observer_,
                                          .schedule = launch_.schedule,
                                          .isBrief = isBrief_});
}

void Launch::watchForStall(engine::RunStatus status, Clock::time_point now) {
  if (status != engine::RunStatus::Yielded || (observer_ && observer_->isTrial())) {
    yieldsInARow_ = 0;
    return;
  }
  if (yieldsInARow_++ == 0) firstYield_ = now;
  isStalled_ |= yieldsInARow_ >= kStallTurns && now - firstYield_ >= kStallTime;
}

void Launch::runBlocks(Turn& turn) {
  const Clock::time_point start = Clock::now();
  Clock::time_point end = start;
  TimeSpent spent;
  Assignment assignment = blocks_->take(observer_ ? countedTime_ : start);
  engine::RunStatus status = engine::RunStatus::Stopped;
  control_.isAlone = code_->mayContend() && blocks_->wantsOneWorker() && turn.keepOthersOut();
  turn.unlocked([&] { guarded([&] { status = run(assignment, end, spent); }); });
  watchForStall(status, end);
  if (!observer_) {
    const bool predicts = code_->isInterpreter(assignment.kernel);
    const bool isTakenOver = assignment.kernel == nullptr;
    const Clock::duration time = predicts      ? spent.interpreted
                                 : isTakenOver ? Clock::duration()
                                               : end - start;
    blocks_->giveBack(std::move(assignment), status, end - time, end);
    if (predicts)
      guarded([&] { code_->account(variant_, spent.interpreted, blocks_->timeAhead()); });
    if (isTakenOver) {
      // Code that starts inside a block is the slower for it, so the whole kernel may still pay.
      const Clock::duration lost = spent.takenOver / 2;
      guarded([&] { code_->account(variant_, lost, lost * blocks_->roundsAhead()); });
    }
    return;
  }
  const Clock::time_point countedStart = countedTime_;
  countedTime_ +=
      kCountedBlockTime * std::max<int64_t>(assignment.blocks.next - assignment.firstBlock, 1);
  blocks_->giveBack(std::move(assignment), status, countedStart, countedTime_);
}

/// Advances `now`.
engine::RunStatus Launch::run(Assignment& assignment, Clock::time_point& now, TimeSpent& spent) {
  using engine::RunStatus;
  if (code_->awaitCompiler(variant_, control_)) now = Clock::now();
  const engine::RunnableKernel* best = &variant_.current();
  if (!assignment.resumes() && assignment.kernel != best) {
    assignment.runner = best->newRunner(launch_);
    assignment.kernel = best;
  }
  for (;;) {
    engine::BlockRange none;
    const uint64_t next = assignment.blocks.next;
    const RunStatus status =
        assignment.runner->run(assignment.kernel != nullptr ? assignment.blocks : none);
    if (status == RunStatus::Yielded && memory_->hostCalls() != nullptr)
      memory_->hostCalls()->answer();
    const Clock::time_point before = std::exchange(now, Clock::now());
    if (assignment.kernel == nullptr) spent.takenOver += now - before;
    if (!code_->isInterpreter(assignment.kernel)) return status;
    spent.interpreted += now - before;
    if (assignment.blocks.next > std::max(next, assignment.firstBlock + 1))
      assignment.timeInBlock = {};
    assignment.timeInBlock += now - before;
    if (status == RunStatus::Finished || status == RunStatus::Stopped ||
        launch_.tripsPerInterruption == 0)
      return status;
    if (auto taker =
            code_->takeOver(variant_, *assignment.runner, launch_, assignment.timeInBlock)) {
      assignment.runner = std::move(taker);
      assignment.kernel = nullptr;
      now = Clock::now();
    }
    if (status == RunStatus::Yielded) return status;
  }
}

bool Launch::end() {
  if (observer_ && observer_->isTrial() && context_.failure() == Failure::None) {
    blocks_->clear();
    if (observer_->endTrial()) {
      prepareBlocks();
      control_.reset();
      if (context_.failure() != Failure::None) control_.cancel();
      return true;
    }
  }
  finish();
  return false;
}

void Launch::finish() {
  const bool stopped = control_.stopped() && context_.failure() == Failure::Stopped;
  const Progress progress = stopped ? blocks_->progress() : Progress();
  blocks_->clear();
  if (!control_.stopped()) variant_.timePerBlock = blocks_->timeSpent() / request_.grid.volume();
  if (!memory_) return;
  if (observer_) observer_->endLaunch();
  observer_.reset();

  ir::PrintedText text = collectText();
  if (!text.output.empty()) context_.addPrintedText(id_, text.output);
  if (services_->droppedText() || text.overflowed) {
    context_.console().warn(
        fmt::format("kernel {} printed more than {} bytes, and its {} text is lost; raise "
                    "cudaLimitPrintfFifoSize",
                    function().displayName(), context_.limits().printBytes.load(),
                    text.overflowed ? "newest" : "oldest"));
  }
  if (const auto fault = control_.fault()) {
    reportFault(*fault, text.failedAssertions);
  } else if (stopped) {
    context_.flushPrintedText();
    context_.reportFailure(
        describeStop(progress, function().displayName(), code_->program(), launch_), {});
  }
  memory_.reset();
}

ir::PrintedText Launch::collectText() const {
  if (!function().info().printsToBuffer) {
    if (const ir::HostCalls* calls = memory_->hostCalls()) return calls->text();
    return {services_->printedText(), services_->failedAssertion()};
  }
  return function().module().contents().readPrintBuffer(memory_->printBuffer());
}

void Launch::reportFault(engine::Fault fault, const std::string& failedAssertions) {
  // A kernel that prints to a buffer leaves its assertion there, and then traps.
  if (fault.kind == engine::FaultKind::Trap && !failedAssertions.empty()) {
    fault.kind = engine::FaultKind::FailedAssertion;
  }
  context_.flushPrintedText();
  std::string message = describeFault(fault, function().displayName(), code_->program(), launch_,
                                      context_.device().memory());
  if (const SourceLocation* caller = launch_.caller)
    message += fmt::format("; launched at {}:{}", caller->file, caller->line);
  context_.reportFailure(message, failedAssertions);
  engine::DeviceObserver* tool = context_.device().observer();
  if (tool != nullptr && code_->observer() == nullptr) tool->faultedUnwatched();
  context_.fail(failureOf(fault));
}

}  // namespace

std::unique_ptr<Command> makeLaunch(Context& context, LaunchRequest request) {
  auto launch = std::make_unique<Launch>(context, std::move(request));
  std::shared_ptr<Children> children = launch->children();
  if (!children) return launch;
  return makeFamily(context, std::move(launch), std::move(children));
}

}  // namespace lockstep::device
