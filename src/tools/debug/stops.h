// Which moments of a launch are those that the user is waiting for.
#pragma once

#include "tools/debug/expression.h"
#include "tools/debug/protocol.h"
#include "tools/debug/threads.h"

namespace lockstep::debug {

/// The breakpoints, as they bear on one kernel.
class KernelBreakpoints {
 public:
  struct Entry {
    Breakpoint breakpoint;
    std::optional<Expression> condition = {};
    std::vector<uint32_t> lines = {};
    std::vector<uint32_t> functions = {};
    bool isAtKernel = false;
  };

  KernelBreakpoints() = default;
  KernelBreakpoints(const KernelMap& map, std::span<const Breakpoint> all);

  const std::vector<Entry>& entries() const { return entries_; }
  /// Its number, or 0.
  unsigned catches(Breakpoint::Kind kind) const;

 private:
  std::vector<Entry> entries_;
};

/// The lanes of a wave have just written here.
struct Writes {
  uint64_t lanes = 0;
  unsigned bytes = 0;
  std::array<uint64_t, 64> addresses;  ///< Generic.
};

/// A point at which a launch can stop. Each run of it has the same ones.
struct Moment {
  enum class Kind : uint8_t { Instruction, Line, Return, Write, Nan, Exit };

  Kind kind = Kind::Instruction;
  const Threads& threads;
  unsigned wave = 0;
  uint64_t lanes = 0;
  const Arrival* arrival = nullptr;
  const Writes* writes = nullptr;
  const Moment* companion = nullptr;  ///< Another at the very same point.

  Focus focusOn(unsigned lane) const {
    return {threads.block.value_or(0), wave * threads.width + lane};
  }
};

/// Of one run through a launch.
class StopFinder {
 public:
  explicit StopFinder(uint64_t launch) : launch_(launch) {}

  /// `depth` is that of the goal's frame.
  void aimAt(const Goal& goal, unsigned depth);
  const Goal& goal() const { return goal_; }
  void rewind();

  std::optional<Stop> find(const Moment& moment);
  /// The lane whose write it holds, if any.
  std::optional<unsigned> findWriter(const Target& target, const Threads& threads, unsigned wave,
                                     const Writes& writes) const;

  std::shared_ptr<const KernelBreakpoints> breakpoints;

 private:
  /// The goal's lane, if it takes part.
  uint64_t ownLane(const Moment& moment) const;
  std::optional<Stop> reachGoal(const Moment& moment, unsigned lane) const;
  std::optional<Stop> hitAtLine(const Moment& moment, uint64_t lanes) const;
  std::optional<Stop> hitAtWrite(const Moment& moment) const;

  uint64_t launch_;
  Goal goal_;
  unsigned depth_ = 0;
  bool hasComeToLine_ = false;
  bool hasSeenNan_ = false;
};

}  // namespace lockstep::debug
