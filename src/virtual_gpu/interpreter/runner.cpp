#include "virtual_gpu/interpreter/runner.h"

#include <algorithm>
#include <utility>

#include "ir/failures.h"
#include "support/bits.h"
#include "virtual_gpu/host/host.h"

namespace lockstep::interpreter {
namespace {

using engine::RunStatus;

uint64_t specialValue(ir::Special which, const Frame& frame, unsigned lane) {
  using enum ir::Special;
  const engine::Launch& launch = *frame.memory.launch;
  const auto axis = [&](ir::Special x) {
    return static_cast<unsigned>(which) - static_cast<unsigned>(x);
  };
  switch (which) {
    case Lane:
      return lane;
    case ThreadX:
    case ThreadY:
    case ThreadZ:
      return launch.block.position(frame.wave * frame.lanes + lane)[axis(ThreadX)];
    case Wave:
      return frame.wave;
    case DynamicSharedBytes:
      return launch.dynamicSharedBytes;
    case ArgumentAddress:
      return reinterpret_cast<uint64_t>(launch.arguments.data());
    default:
      return which >= GridSizeX ? launch.grid[axis(GridSizeX)] : launch.block[axis(BlockSizeX)];
  }
}

void fill(Frame& frame, const Invariant& invariant) {
  const engine::Row row = frame.row(invariant.slot);
  const unsigned lanes = invariant.slot.shape == ir::Shape::PerLane ? frame.lanes : 1;
  if (invariant.opcode == ir::Opcode::Special) {
    const auto which = static_cast<ir::Special>(invariant.immediate);
    for (unsigned lane = 0; lane < lanes; ++lane) row.set(lane, specialValue(which, frame, lane));
    return;
  }
  const uint64_t bits = invariant.opcode == ir::Opcode::Constant
                            ? invariant.immediate
                            : frame.memory.launch->segmentAddresses[invariant.immediate];
  for (unsigned lane = 0; lane < lanes; ++lane) row.set(lane, bits);
}

}  // namespace

Runner::Runner(const Code& code, const engine::Launch& launch)
    : code_(code),
      launch_(launch),
      waveCount_(divideRoundingUp(launch.block.volume(), code.program->lanes)),
      localBytesPerWave_(alignUp(launch.localBytes, 4) * code.program->lanes),
      frames_(size_t{code.frameBytes} * waveCount_),
      shared_(launch.sharedBytes),
      local_(localBytesPerWave_ * waveCount_),
      lastRanges_(code.sites.size()),
      observer_(launch.observer != nullptr ? launch.observer->observeRunner(state_) : nullptr),
      fuel_(launch.tripsPerInterruption != 0 ? launch.tripsPerInterruption : ~uint64_t{0}) {
  state_.shared = shared_.data();
  state_.liveLanes = barriers_.liveLanes();
  state_.observer = observer_.get();
  waves_.reserve(waveCount_);
  for (unsigned wave = 0; wave < waveCount_; ++wave) {
    waves_.emplace_back(code, newFrame(wave), barriers_);
    order_.push_back(wave);
  }
}

Frame& Runner::newFrame(unsigned wave) {
  std::byte* local = local_.data() + wave * localBytesPerWave_;
  // No handler writes through the window of the arguments.
  auto* arguments = const_cast<std::byte*>(launch_.arguments.data());
  Frame& frame = *new (frames_.data() + size_t{wave} * code_.frameBytes)
                     Frame{.instructions = code_.instructions.data(),
                           .sites = code_.sites.data(),
                           .lastRanges = lastRanges_.data(),
                           .stop = &launch_.control->stopFlag(),
                           .fuel = &fuel_,
                           .nans = code_.program->nans,
                           .lanes = code_.program->lanes,
                           .wave = wave,
                           .windows = {{{},
                                        {shared_.data(), launch_.sharedBytes},
                                        {local, launch_.localBytes},
                                        {arguments, launch_.arguments.size()}}},
                           .memory = {code_.program, &launch_, shared_.data(), local, &state_},
                           .observer = observer_.get()};
  for (const Invariant& invariant : code_.invariants) fill(frame, invariant);
  return frame;
}

RunStatus Runner::run(engine::BlockRange& blocks) {
  const host::DefaultFloatMode floatMode;
  while (hasBlock_ || blocks.next < blocks.end) {
    if (launch_.control->stopped()) return RunStatus::Stopped;
    if (!hasBlock_) start(blocks.next++);
    const RunStatus status = continueBlock();
    if (status == RunStatus::Stopped && observer_) observer_->stopped();
    if (status != RunStatus::Finished) return status;
    hasBlock_ = false;
    if (observer_) observer_->endBlock();
  }
  return RunStatus::Finished;
}

void Runner::runToFailure(const DoomedLanes& lanes) {
  if (lanes.memory.block != nullptr) state_.rank = lanes.memory.block->rank;
  start(lanes.block);
  fuel_ = ~uint64_t{0};
  Frame& frame = waves_[lanes.wave].frame();
  frame.memory.block = lanes.memory.block;
  std::copy_n(lanes.memory.shared, launch_.sharedBytes, frame.memory.shared);
  std::copy_n(lanes.memory.local, localBytesPerWave_, frame.memory.local);

  const DecodedFunction& decoded = code_.functions[lanes.function];
  std::span<const uint64_t> words = lanes.variables;
  for (const ir::Variable variable :
       ir::variablesReadFrom(code_.program->functions[lanes.function], lanes.start)) {
    if (words.empty()) break;
    if (const std::optional<Slot>& slot = decoded.variables[variable.id]) {
      for (unsigned lane = 0; lane < frame.lanes; ++lane) frame.row(*slot).set(lane, words[lane]);
    }
    words = words.subspan(frame.lanes);
  }
  waves_[lanes.wave].moveTo(decoded.blockStarts[lanes.start], lanes.lanes, lanes.active);
  waves_[lanes.wave].takeTurn();
}

void Runner::start(uint64_t block) {
  hasBlock_ = true;
  std::fill_n(shared_.data(), launch_.sharedBytes, std::byte{0});
  barriers_.reset(launch_.block.volume(), code_.program->lanes);
  const Dim3 position = launch_.grid.position(block);
  for (Wave& wave : waves_) wave.start(block, position, state_.rank);
  if (launch_.schedule != 0) {
    choices_ = SeededChoices(std::rotl(launch_.schedule, 32) ^ block);
    std::ranges::sort(order_);
    shuffleWaves();
  }
  if (observer_) observer_->beginBlock(block);
}

void Runner::shuffleWaves() {
  for (size_t count = order_.size(); count > 1; --count)
    std::swap(order_[count - 1], order_[choices_.below(count)]);
}

RunStatus Runner::continueBlock() {
  for (;;) {
    for (; nextWave_ < waves_.size(); ++nextWave_) {
      const Wave::Turn turn = waves_[order_[nextWave_]].takeTurn();
      if (turn == Wave::Turn::Stopped) return RunStatus::Stopped;
      if (turn == Wave::Turn::Interrupted) {
        fuel_ = launch_.tripsPerInterruption;
        return RunStatus::Interrupted;
      }
      bestTurn_ = std::max(bestTurn_, turn);
    }
    nextWave_ = 0;
    if (launch_.schedule != 0) shuffleWaves();
    const Wave::Turn best = std::exchange(bestTurn_, Wave::Turn::Idle);
    const auto unfinished = std::ranges::find_if_not(waves_, &Wave::hasExited);
    if (unfinished == waves_.end()) return RunStatus::Finished;
    if (best == Wave::Turn::Polling) {
      if (observer_) observer_->yielded(standstills());
      return RunStatus::Yielded;
    }
    if (best == Wave::Turn::Idle) {
      if (observer_) observer_->deadlocked(standstills());
      unfinished->reportDeadlock();
      return RunStatus::Stopped;
    }
  }
}

std::vector<engine::LanePosition> Runner::positions() const {
  std::vector<engine::LanePosition> all;
  if (!hasBlock_) return all;
  for (const Wave& wave : waves_) wave.listPositions(all);
  return all;
}

std::vector<engine::Standstill> Runner::standstills() const {
  std::vector<engine::Standstill> all;
  for (const Wave& wave : waves_) wave.listStandstills(all);
  return all;
}

}  // namespace lockstep::interpreter
