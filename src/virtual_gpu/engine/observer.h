// How a tool watches kernels run. It chooses operations when a kernel is decoded, and only those
// cost anything. Observers nest as their subjects do: kernel, launch, block.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "virtual_gpu/engine/row.h"
#include "virtual_gpu/engine/units/observer.h"
#include "virtual_gpu/engine/wave_memory.h"

namespace lockstep::engine {

struct Watch {
  bool before = false;
  /// For a Wait operation this is when lanes go on, which may be in other groups than they came in.
  /// A terminator has no after.
  bool after = false;
  /// `before` is wanted only from the BlockObserver's tracedWaves. Not for a Memory operation.
  bool onlyTraced = false;
  /// For a loop's backward jump: a loop that does not poll is to yield too, after very many trips.
  bool yields = false;
  /// For a Store that is meant for the observer alone, and so is not to be made.
  bool drops = false;
  /// For an Atomic: its lanes are to follow Launch::lateLanesIn().
  bool reordersLanes = false;
  uint32_t tag = 0;  ///< The observer's own; it comes back in each event.
  /// If not 0, the result is a float with these exponent bits, and `after` is wanted only when an
  /// active lane holds a NaN, an infinity or a denormal. It may then come twice, or needlessly.
  uint64_t onlyUnusual = 0;
};

/// One wave at one operation. Values are meaningful in the active lanes only.
struct Event {
  const ir::Operation& operation;
  uint32_t tag;
  unsigned wave;
  uint64_t lanes;  ///< The active ones.
  const WaveMemory& memory;
  std::byte* registers;
  std::span<const Slot> operands;
  std::span<const Slot> results;

  /// Not after a Wait operation.
  Row operand(size_t index) const { return {registers, operands[index]}; }
  /// Only after the operation.
  Row result(size_t index) const { return {registers, results[index]}; }
};

/// Lanes that stand still together.
struct Standstill {
  unsigned wave = 0;
  uint64_t lanes = 0;
  const ir::Operation* operation = nullptr;  ///< A Barrier, a Meet, or a polling loop's last jump.
};

/// Watches the blocks of one runner, one after another.
class BlockObserver : public UnitObserver {
 public:
  virtual void beginBlock(uint64_t /*block*/) {}
  /// Every thread has exited. A block that faults or is cancelled does not get here.
  virtual void endBlock() {}

  /// Gives the lanes in which a Memory operation is to be skipped, so that it cannot fault there.
  virtual uint64_t before(const Event& /*event*/) { return 0; }
  virtual void after(const Event& /*event*/) {}

  /// Every wave has had its turn, and some are polling; the block is about to yield.
  virtual void yielded(std::span<const Standstill> /*lanes*/) {}
  /// Nothing in the block can run; the launch is about to fault.
  virtual void deadlocked(std::span<const Standstill> /*lanes*/) {}
  /// The block has stopped where it stands, and Launch::control may have a fault.
  virtual void stopped() {}

  /// The observer that this one passes its events on to, or itself.
  virtual BlockObserver& innermost() { return *this; }

  uint32_t tracedWaves = 0;  ///< A bit for each.
};

/// Observed launches run on one thread at a time, all of them together, unless one isParallel(). A
/// launch also has several runners when its blocks wait for one another.
class LaunchObserver {
 public:
  virtual ~LaunchObserver() = default;

  /// `block` is the runner's, and outlives the result.
  virtual std::unique_ptr<BlockObserver> observeRunner(const BlockState& block) = 0;
  /// The blocks now run on trial, and so no other command may run until that ends.
  virtual bool isTrial() const { return false; }
  virtual bool isParallel() const { return false; }
  /// The runners are gone. True if all their work has been undone, and is to start again.
  virtual bool endTrial() { return false; }
  /// The launch is over, however it ended, and its runners are gone.
  virtual void endLaunch() = 0;
};

/// Belongs to one program, which ir::orderBlocks() has arranged.
class KernelObserver {
 public:
  virtual ~KernelObserver() = default;

  /// Asked once for each operation, in order, before any launch. Watch each Mark for an event per
  /// machine instruction, or more cheaply the terminators and count whole basic blocks.
  virtual Watch watch(const ir::Function& function, const ir::BasicBlock& block,
                      const ir::Operation& operation) = 0;

  /// Then each variable holds its value at each Mark, and placed() tells where.
  virtual bool readsVariables() const { return false; }
  virtual void placed(uint32_t /*function*/, std::span<const std::optional<Slot>> /*variables*/) {}

  /// Asked as a launch is submitted. If not, it runs as it would with no observer.
  virtual bool wantsLaunch() { return true; }

  /// The result goes into `launch.observer`. The launch outlives it.
  virtual std::unique_ptr<LaunchObserver> beginLaunch(const Launch& launch) = 0;
};

}  // namespace lockstep::engine
