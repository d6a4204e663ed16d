// What an engine implements.
#pragma once

#include <memory>
#include <vector>

#include "virtual_gpu/engine/cluster.h"
#include "virtual_gpu/engine/paused_block.h"

namespace lockstep::engine {

/// Flat indices of blocks, or of clusters if the launch has them, from `next` up to, but without,
/// `end`.
struct BlockRange {
  uint64_t next = 0;
  uint64_t end = 0;
};

enum class RunStatus : uint8_t {
  Finished,  ///< The range is used up, and no block is in hand.
  Yielded,   ///< The block in hand is polling; others should run before it is resumed.
  Stopped,   ///< The launch faulted or was cancelled.
  /// See Launch::tripsPerInterruption. Running on makes it as if nothing had happened.
  Interrupted,
};

/// Lanes of a wave that stand at one place.
struct LanePosition {
  /// In place of an origin, for lanes that could run and wait only for their turn.
  static constexpr uint32_t kReady = ~uint32_t{0};

  unsigned wave = 0;
  uint64_t lanes = 0;
  uint32_t origin = kReady;
  std::optional<uint64_t> block = {};  ///< If it may not be the last that the runner took.
};

/// Holds the state of one block or cluster at a time. One thread uses it at a time, not always the
/// same one.
class BlockRunner {
 public:
  virtual ~BlockRunner() = default;

  /// Resumes the block in hand, if any, then takes blocks from the front of `blocks` and runs them.
  virtual RunStatus run(BlockRange& blocks) = 0;

  /// Where the threads of the block in hand stand, once run() has yielded or stopped.
  virtual std::vector<LanePosition> positions() const { return {}; }

  /// The block in hand, once run() has yielded or been interrupted, if its state can be put so.
  virtual std::optional<PausedBlock> pause() { return std::nullopt; }
};

class SingleBlockRunner : public BlockRunner {
 public:
  /// Takes a block in hand, without running it yet.
  virtual void start(uint64_t block) = 0;

  BlockState& state() { return state_; }

 protected:
  BlockState state_;
};

/// A program made ready for one engine. Any thread may use it; it outlives its runners.
class RunnableKernel {
 public:
  virtual ~RunnableKernel() = default;

  /// `launch` outlives the runner.
  std::unique_ptr<BlockRunner> newRunner(const Launch& launch) const;

  virtual std::unique_ptr<SingleBlockRunner> newBlockRunner(const Launch& launch) const = 0;

  /// A runner that has this block in hand and can run no other, if the kernel was made for such.
  virtual std::unique_ptr<BlockRunner> takeOver(const Launch& /*launch*/,
                                                const PausedBlock& /*block*/) const {
    return nullptr;
  }
};

}  // namespace lockstep::engine
