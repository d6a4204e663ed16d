// Decides how each load and store of a block reaches memory, and which of them share a check.
#pragma once

#include <unordered_map>

#include "virtual_gpu/jit/codegen/window.h"

namespace lockstep::jit {

/// One test of each run's address, which covers every access at a constant distance from it.
struct SpanCheck {
  NodeId leader = kNone;  ///< The first such access.
  int64_t start = 0;      ///< From the leader's address.
  uint32_t bytes = 0;
  uint32_t cache = 0;

  /// Shared memory only: the offsets of the accesses, if each is one window and all have
  /// the leader's size and mask. When the span is out of bounds, their active lanes get a second
  /// test.
  std::vector<int64_t> members{};
  /// It serves one store to one global address, which needs no check while no lane is active.
  bool isOneScalarStore = false;

  // Set when the test is made.
  Value* passed = nullptr;
  Values pointers{};  ///< For each run, the span's start in host memory.
};

/// One test of each lane's address, which covers the accesses at a small constant distance from it.
struct LaneCheck {
  NodeId leader = kNone;
  int64_t start = 0;  ///< From the leader's address.
  uint32_t bytes = 0;
  uint32_t cache = 0;
  unsigned row = 0;  ///< Of Context::pointers.

  // Set when the test is made.
  Value* way = nullptr;           ///< A LaneWay.
  std::vector<Window> windows{};  ///< For when the lanes are in order.
  Values rowPointers{};
};

struct AccessPlan {
  enum class Way : uint8_t {
    Windows,    ///< The lanes are shared out among `windows`.
    LocalRows,  ///< One offset in every lane's local memory, which is a row of words.
    ByLane,     ///< Addresses are a vector.
    OutOfLine,
  };

  Way way = Way::ByLane;
  std::vector<Window> windows;
  unsigned alignment = 1;  ///< What the inline path asks for.
  bool isKnownSafe = false;
  bool hasLaneCheck = false;
  /// For ByLane: code for each lane, which runs faster than a loop, but is slow to compile.
  bool isUnrolled = false;
  uint32_t cache = 0;  ///< Unless it has a check.
  size_t check = 0;    ///< A SpanCheck if hasSpanCheck(), or a LaneCheck if `hasLaneCheck`.
  int64_t offset = 0;  ///< Of its address from the check's leader's.

  bool hasSpanCheck() const {
    return (way == Way::Windows || way == Way::LocalRows) && !isKnownSafe;
  }
};

struct BlockPlan {
  std::unordered_map<NodeId, AccessPlan> accesses;
  std::vector<SpanCheck> checks;
  std::vector<LaneCheck> laneChecks;
};

/// One plan for each of the graph's blocks.
std::vector<BlockPlan> planAccesses(KernelFunction& function);

/// Whether there is an inline path for this atomic.
bool isInlineAtomic(const ir::Access& access, const Pattern& addresses);

}  // namespace lockstep::jit
