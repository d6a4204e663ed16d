#include "virtual_gpu/device/launch/block_dispenser.h"

#include <algorithm>

#include "support/bits.h"
#include "virtual_gpu/device/limits.h"

namespace lockstep::device {
namespace {

using namespace std::chrono_literals;

/// Long enough to hide the cost of a turn, short enough for other streams and a change of engine.
constexpr Clock::duration kChunkTime = 300us;

/// How fast chunks may grow, in case the first blocks were unusually quick.
constexpr uint64_t kChunkGrowth = 8;

constexpr uint64_t kShuffledBlocks = 32;

constexpr Clock::duration kStallPerExtraBlock = 1ms;

}  // namespace

BlockDispenser::BlockDispenser(uint64_t blocks, unsigned workers, Options options)
    : workers_(workers),
      cooperative_(options.cooperative),
      leastChunk_(options.isBrief     ? blocks
                  : options.inBatches ? std::clamp<uint64_t>(blocks / workers, 2, 4)
                                      : 1) {
  if (options.mayContend && workers > 1) meter_.emplace(workers);
  if (options.schedule != 0) choices_.emplace(options.schedule);
  returnUnstarted({0, blocks});
}

bool BlockDispenser::mayStartBlocks() const {
  return unstartedCount_ != 0 && parked_.size() + inHand_ < kMaxResidentBlocks;
}

bool BlockDispenser::prefersToStart(Clock::time_point now) const {
  if (parked_.empty() || cooperative_) return true;
  if (choices_ && parked_.size() < kShuffledBlocks) return true;
  const auto extraBlocks = static_cast<uint64_t>((now - lastProgress_) / kStallPerExtraBlock);
  return parked_.size() + inHand_ < workers_ + extraBlocks;
}

Assignment BlockDispenser::take(Clock::time_point now) {
  if (lastProgress_ == Clock::time_point{}) lastProgress_ = now;
  Assignment assignment = mayStartBlocks() && prefersToStart(now) ? startBlocks() : resumeBlock();
  assignment.timeInBlock = std::max(assignment.timeInBlock, timeSinceProgress_);
  ++inHand_;
  return assignment;
}

Assignment BlockDispenser::startBlocks() {
  Assignment assignment;
  if (!spare_.empty()) {
    assignment = std::move(spare_.back());
    spare_.pop_back();
  }
  assignment.blocks = choices_ ? takeAnyUnstarted() : takeUnstarted();
  assignment.firstBlock = assignment.blocks.next;
  unstartedCount_ -= assignment.blocks.end - assignment.blocks.next;
  return assignment;
}

engine::BlockRange BlockDispenser::takeUnstarted() {
  // Chunks shrink towards the end, so that the workers finish together.
  const uint64_t fairShare = std::max<uint64_t>(unstartedCount_ / (2 * workers_), 1);
  auto range = unstarted_.extract(unstarted_.begin());
  const uint64_t first = range.key();
  const uint64_t end = range.key() +=
      std::min(std::max(std::min(chunkBlocks_, fairShare), leastChunk_), range.mapped() - first);
  if (end != range.mapped()) unstarted_.insert(std::move(range));
  return {first, end};
}

/// No block starts far ahead of the lowest, for which it may be going to wait.
engine::BlockRange BlockDispenser::takeAnyUnstarted() {
  const uint64_t lowest = unstarted_.begin()->first;
  const uint64_t window = std::min(kShuffledBlocks, unstarted_.rbegin()->second - lowest);
  for (;;) {
    const uint64_t block = lowest + choices_->below(window);
    const auto [first, end] = *std::prev(unstarted_.upper_bound(block));
    if (block >= end) continue;
    unstarted_.erase(first);
    if (first != block) unstarted_.emplace(first, block);
    if (block + 1 != end) unstarted_.emplace(block + 1, end);
    return {block, block + 1};
  }
}

/// While blocks wait to start, the oldest gets every other turn: if it is merely slow, it then
/// finishes before many more have been started beside it.
Assignment BlockDispenser::resumeBlock() {
  oldestsTurn_ = !oldestsTurn_ && unstartedCount_ != 0;
  auto chosen = oldestsTurn_ ? std::ranges::min_element(parked_, {}, &Assignment::firstBlock)
                             : parked_.begin();
  if (choices_ && !oldestsTurn_) std::advance(chosen, choices_->below(parked_.size()));
  Assignment assignment = std::move(*chosen);
  parked_.erase(chosen);
  return assignment;
}

void BlockDispenser::giveBack(Assignment assignment, engine::RunStatus status,
                              Clock::time_point start, Clock::time_point end) {
  --inHand_;
  const uint64_t started = assignment.blocks.next - assignment.firstBlock;
  returnUnstarted(assignment.blocks);
  timeSoFar_ += end - start;
  startedBlocks_ += started;
  // The turn's blocks, and any that it resumed, but for one that has yielded.
  const uint64_t finished =
      std::max<uint64_t>(started, 1) - (status == engine::RunStatus::Yielded ? 1 : 0);
  if (meter_) meter_->count(start, end, finished);
  if (status == engine::RunStatus::Yielded) {
    chunkBlocks_ = 1;
    timeSinceProgress_ += end - start;
    timePerBlock_ = Clock::duration::max();
    assignment.firstBlock = assignment.blocks.end = assignment.blocks.next;
    parked_.push_back(std::move(assignment));
    return;
  }
  lastProgress_ = end;
  timeSinceProgress_ = assignment.timeInBlock = {};
  if (started != 0) {
    timePerBlock_ = std::max<Clock::duration>((end - start) / started, 1ns);
    chunkBlocks_ = std::clamp<uint64_t>(kChunkTime / timePerBlock_, 1, started * kChunkGrowth);
  }
  spare_.push_back(std::move(assignment));
}

void BlockDispenser::returnUnstarted(engine::BlockRange blocks) {
  if (blocks.next == blocks.end) return;
  unstarted_.emplace(blocks.next, blocks.end);
  unstartedCount_ += blocks.end - blocks.next;
}

Clock::duration BlockDispenser::timeAhead() const {
  const int64_t finished = startedBlocks_ - parked_.size();
  if (finished <= 0) return {};
  // The first blocks may be slow, and any may be held up. The bounds keep the product in range.
  return std::min<Clock::duration>({timePerBlock_, timeSoFar_ / finished, 1s}) * roundsAhead();
}

int64_t BlockDispenser::roundsAhead() const {
  return std::min<uint64_t>(divideRoundingUp(unstartedCount_, workers_), 1 << 24);
}

Progress BlockDispenser::progress() const {
  Progress progress{unstartedCount_, {}};
  const auto add = [&](const Assignment& assignment) {
    if (!assignment.runner) return;
    // A runner's block in hand is the last that it took.
    for (const engine::LanePosition& position : assignment.runner->positions())
      progress.positionsByBlock[position.block.value_or(assignment.blocks.next - 1)].push_back(
          position);
  };
  std::ranges::for_each(parked_, add);
  std::ranges::for_each(spare_, add);
  return progress;
}

void BlockDispenser::clear() {
  parked_.clear();
  spare_.clear();
}

}  // namespace lockstep::device
