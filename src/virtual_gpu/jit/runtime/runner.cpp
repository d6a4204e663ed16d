#include "virtual_gpu/jit/runtime/runner.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>

#include "support/bits.h"
#include "virtual_gpu/host/host.h"
#include "virtual_gpu/interpreter/interpreter.h"

namespace lockstep::jit {
namespace {

using engine::RunStatus;
using ir::Special;

uint64_t localBytesPerWave(const ir::Program& program, const engine::Launch& launch) {
  return alignUp(launch.localBytes, 4) * program.lanes;
}

/// With its margin. Waves that have no memory share one.
uint64_t localRoomPerWave(const ir::Program& program, const engine::Launch& launch) {
  return launch.localBytes == 0 ? 0 : kLocalMarginBytes + localBytesPerWave(program, launch);
}

uint64_t sharedOffset(const Code& code) {
  return alignUp(sizeof(Context) + code.layout->cacheCount * sizeof(RangeCache), 64) +
         kMaxWindowBytes;
}

uint64_t sharedRoom(const engine::Launch& launch) {
  return alignUp(launch.sharedBytes, 64) + kMaxWindowBytes;
}

/// Getting this from the allocator would take longer than a small launch.
std::atomic<AlignedBuffer*> spareMemory = nullptr;
constexpr size_t kMostSpareBytes = 1 << 20;

std::unique_ptr<AlignedBuffer> takeMemory(size_t bytes) {
  std::unique_ptr<AlignedBuffer> spare(spareMemory.exchange(nullptr));
  return spare && spare->size() >= bytes ? std::move(spare)
                                         : std::make_unique<AlignedBuffer>(bytes);
}

void setSpecials(Context& context, Special first, Dim3 value) {
  for (unsigned axis = 0; axis < 3; ++axis) {
    context.specials[static_cast<size_t>(first) + axis] = value[axis];
  }
}

}  // namespace

Runner::Runner(const ir::Program& program, const Code& code, const engine::Launch& launch)
    : program_(program),
      code_(code),
      launch_(launch),
      waveCount_(divideRoundingUp(launch.block.volume(), program.lanes)),
      memory_(takeMemory(sharedOffset(code) + sharedRoom(launch) + kLocalMarginBytes +
                         localRoomPerWave(program, launch) * waveCount_)),
      context_(*new (memory_->data()) Context),
      shared_(memory_->data() + sharedOffset(code)) {
  std::uninitialized_value_construct_n(context_.caches(), code.layout->cacheCount);
  setSpecials(context_, Special::GridSizeX, launch.grid);
  context_.specials[static_cast<size_t>(Special::DynamicSharedBytes)] = launch.dynamicSharedBytes;
  context_.specials[static_cast<size_t>(Special::ClusterRank)] = 0;
  context_.segments = launch.segmentAddresses.data();
  context_.stop = &launch.control->stopFlag();
  context_.isAlone = &launch.control->isAlone;
  context_.runner = this;
  state_.shared = shared_;
  state_.liveLanes = context_.liveLanes.data();
  stacks_.reserve(waveCount_);
  for (uint32_t wave = 0; wave < waveCount_; ++wave)
    stacks_.emplace_back(code.entries[0], code.layout->frameBytes);
  resetStrands();
}

Runner::~Runner() {
  if (memory_->size() <= kMostSpareBytes) memory_.reset(spareMemory.exchange(memory_.release()));
}

void Runner::resetStrands() {
  strands_.resize(waveCount_);
  std::byte* local = shared_ + sharedRoom(launch_) + kLocalMarginBytes;
  for (uint32_t wave = 0; wave < waveCount_; ++wave) {
    const uint64_t threadsLeft = launch_.block.volume() - uint64_t{wave} * program_.lanes;
    strands_[wave] = {.wave = wave,
                      .lanes = lowBits(std::min<uint64_t>(threadsLeft, program_.lanes)),
                      .frame = stacks_[wave].frame(),
                      .local = local + localRoomPerWave(program_, launch_) * wave};
  }
}

engine::WaveMemory Runner::memoryOf(const Strand& strand) {
  return {&program_, &launch_, shared_, strand.local, &state_};
}

void Runner::abandonBlock(const Strand& strand, unsigned lane, engine::Fault fault) {
  fault.block = block_;
  fault.thread = strand.wave * program_.lanes + lane;
  launch_.control->report(fault);
  leave();
}

void Runner::keepVariable(size_t index, std::span<const uint64_t> row) {
  keptVariables_.resize((index + 1) * row.size());
  std::ranges::copy(row, &keptVariables_[index * row.size()]);
}

void Runner::handOver(const Strand& strand, uint32_t function, ir::BlockId block, uint64_t active) {
  const bool byMask = code_.source->divergence == ir::Divergence::ByMask;
  try {
    interpreter::runToFailure({.memory = {code_.source, &launch_, shared_, strand.local, &state_},
                               .block = block_,
                               .wave = strand.wave,
                               .lanes = byMask ? strand.lanes : active,
                               .active = active,
                               .function = function,
                               .start = block,
                               .variables = keptVariables_});
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it fails without its message
  }
  if (!launch_.control->stopped()) {
    abandonBlock(
        strand, std::countr_zero(strand.lanes),
        {.origin = code_.source->functions[function].blocks[block].operations.front().origin});
  }
  leave();
}

RunStatus Runner::run(engine::BlockRange& blocks) {
  const host::DefaultFloatMode floatMode;
  if (setjmp(onFault_) != 0) return RunStatus::Stopped;
  return runBlocks(blocks);
}

std::vector<engine::LanePosition> Runner::positions() const {
  const Strand* stopped = context_.stoppedStrand;
  if (stopped == nullptr && states_.empty()) return {};
  std::map<std::pair<unsigned, uint32_t>, uint64_t> places;
  for (const Strand& strand : strands_) {
    const bool ranThrough = code_.layout->waitPointCount == 0 && &strand < stopped;
    if (strand.resume == Strand::kDone || ranThrough) continue;
    const uint32_t origin = &strand == stopped                ? context_.stoppedOrigin
                            : strand.resume == Strand::kStart ? engine::LanePosition::kReady
                                                              : waitPointOf(strand).origin;
    forEachBit(strand.lanes, [&](unsigned lane) {
      const unsigned thread = strand.wave * program_.lanes + lane;
      places[{thread / code_.source->lanes, origin}] |= uint64_t{1} << thread % code_.source->lanes;
    });
  }
  std::vector<engine::LanePosition> all;
  all.reserve(places.size());
  for (const auto& [place, lanes] : places) all.push_back({place.first, lanes, place.second});
  return all;
}

void Runner::start(uint64_t block) {
  startBlock(block);
  context_.specials[static_cast<size_t>(Special::ClusterRank)] = state_.rank;
  for (const Strand& strand : strands_) context_.liveLanes[strand.wave] = strand.lanes;
  isFresh_ = true;
}

void Runner::takeOver(const engine::PausedBlock& block, std::vector<uint64_t> parameters) {
  start(block.index);
  std::copy_n(block.shared, launch_.sharedBytes, shared_);
  const uint64_t localBytes = localBytesPerWave(program_, launch_);
  parameters_ = std::move(parameters);
  for (Strand& strand : strands_) {
    std::copy_n(block.local + localBytes * strand.wave, localBytes, strand.local);
    strand.incoming =
        reinterpret_cast<std::byte*>(&parameters_[parameters_.size() / waveCount_ * strand.wave]);
  }
}

RunStatus Runner::runBlocks(engine::BlockRange& blocks) {
  if (std::exchange(isFresh_, false)) enterAll();
  for (;;) {
    if (!states_.empty()) {
      if (const RunStatus status = schedule(); status != RunStatus::Finished) return status;
    }
    if (launch_.control->stopped()) return RunStatus::Stopped;
    if (blocks.next >= blocks.end) return RunStatus::Finished;
    startBlock(blocks.next++);
    enterAll();
  }
}

void Runner::startBlock(uint64_t block) {
  // Stepping along a row saves two divisions, which count in a block of a few instructions.
  const bool isNextInRow = block == block_ + 1 && position_.x + 1 < launch_.grid.x;
  position_ =
      isNextInRow ? Dim3{position_.x + 1, position_.y, position_.z} : launch_.grid.position(block);
  block_ = block;
  setSpecials(context_, Special::BlockX, position_);
  if (launch_.sharedBytes != 0) std::memset(shared_, 0, launch_.sharedBytes);
  if (code_.layout->waitPointCount == 0) return;
  for (Strand& strand : strands_) {
    strand.resume = Strand::kStart;
    context_.liveLanes[strand.wave] = strand.lanes;
  }
}

/// A wave's calls must have returned before the next wave starts, which takes the scheduler.
void Runner::enterAll() {
  Strand* first = strands_.data();
  if (code_.hasRoutines || code_.entries[0](&context_, first, first + waveCount_, shared_,
                                            launch_.arguments.data(), 0) != 0)
    startScheduling();
}

}  // namespace lockstep::jit
