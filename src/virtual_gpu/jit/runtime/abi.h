// The data that generated code and its runner share.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>

#include "ir/evaluate.h"
#include "virtual_gpu/engine/barriers.h"
#include "virtual_gpu/engine/launch.h"
#include "virtual_gpu/jit/analysis/pattern.h"

namespace lockstep::jit {

constexpr unsigned kMaxLanes = 64;
constexpr unsigned kRowWords = ir::kMostUnitOperands * 16;  ///< A unit's operands take the most.
/// The most memory that one run of lanes reads or writes in one piece.
constexpr unsigned kMaxWindowBytes = 1024;
/// The most memory around one lane's address that accesses share a test for.
constexpr unsigned kMaxLaneSpan = 512;
constexpr unsigned kPointerRows = 4;
/// Before each wave's local memory, for the accesses of inactive lanes.
constexpr unsigned kLocalMarginBytes = 32 * 4 * kMaxLanes;

/// Lanes of one wave that run together. A wave is one strand, until some of its lanes have to wait
/// for others: then the runner splits it in two, each with its own copy of the frame.
struct Strand {
  static constexpr uint32_t kStart = 0;
  static constexpr uint32_t kDone = ~uint32_t{0};

  uint32_t resume = kStart;  ///< Else one more than the index of its WaitPoint.
  uint32_t wave = 0;
  uint64_t lanes = 0;
  /// Values that live across a wait. It starts with the rows of a Meet: members, then values.
  std::byte* frame = nullptr;
  std::byte* local = nullptr;
  /// A row of eight bytes a lane for each parameter, and later each result. In it, values follow
  /// one another at their own size, and a b1 has that of a b32.
  std::byte* incoming = nullptr;

  // What it waits with, replaced by what it gets.
  uint64_t waitingLanes = 0;
  uint64_t votes = 0;
  uint32_t barrier = 0;
  uint32_t threads = 0;
};

struct WaitPoint {
  enum class Kind : uint32_t {
    PlainBarrier,  ///< All of the strand waits for the whole block, at barrier `detail`.
    Barrier,
    BarrierArrive,
    Meet,  ///< Of kind `detail`.
    Poll,  ///< If `detail` is 1, for a unit.
    Call,  ///< Of the routine `detail`, with the rows at the start of the frame.
  };

  Kind kind = Kind::Poll;
  uint32_t origin = 0;
  uint64_t detail = 0;
  uint64_t valueCount = 0;
};

/// Lets an address be checked with one comparison: its distance from `begin`, rotated right by the
/// alignment so that a misaligned one becomes huge, must be below a limit.
struct RangeCache {
  uint64_t begin = 0;
  uint64_t spanLimit = 0;   ///< For AccessSite::span bytes.
  uint64_t laneLimit = 0;   ///< For AccessSite::laneSpan bytes.
  uint64_t hostOfZero = 0;  ///< Added to an address, it gives the place in the host's memory.
  engine::Range range;
  uint64_t lastPointer = 0;  ///< For prefetching.
};

using LaneOffsets = std::array<int64_t, kMaxLanes>;

/// What the out-of-line path needs to know about one memory operation.
struct AccessSite {
  struct Extension {
    uint64_t scale = 0;  ///< 0 if unused.
    uint32_t offsets = 0;
    uint32_t isSigned = 0;
  };

  ir::Opcode opcode = ir::Opcode::Load;
  ir::Access access;
  bool wantsResults = true;
  /// If there is one run: all lanes have one address, or each has the element after the last one's.
  bool isUniform = false;
  bool isConsecutive = false;
  uint32_t origin = 0;
  uint32_t cache = 0;
  uint32_t span = 0;
  uint32_t laneSpan = 0;
  uint32_t alignment = 1;  ///< That of the fast path, which may ask for more than `access` does.
  /// If above 1, the addresses follow from Context::runStarts; else they are in Context::addresses.
  uint32_t run = 1;
  uint32_t offsets = 0;  ///< Here and above, the index of a LaneOffsets.

  std::array<Extension, kMaxWraps> extensions{};
};

/// What the out-of-line path needs to know about one Opcode::Unit.
struct UnitSite {
  ir::Access access;
  uint64_t details = 0;
  uint64_t origin = 0;
};

class Runner;

/// One runner's state, followed in memory by the kernel's RangeCaches.
struct alignas(64) Context {
  std::array<uint32_t, static_cast<size_t>(ir::Special::ArgumentAddress)> specials;

  const uint64_t* segments;
  const std::atomic<bool>* stop;
  const std::atomic<bool>* isAlone;
  Runner* runner;
  std::array<uint64_t, engine::Barriers::kMaxWaves> liveLanes;

  // Where a loop noticed that the launch was stopped.
  const Strand* stoppedStrand = nullptr;
  uint32_t stoppedOrigin;

  // Operands and results of the out-of-line paths.
  std::array<std::array<uint64_t, kMaxRuns>, 1 + kMaxWraps> runStarts;
  alignas(64) std::array<uint64_t, kMaxLanes> addresses;
  alignas(64) std::array<uint64_t, kRowWords> rows;
  alignas(64) std::array<uint64_t, kMaxLanes> results;
  static_assert(sizeof results >= kMaxLaneSpan, "inactive lanes load and store there");
  /// Where each lane's bytes are, for the latest accesses whose addresses have no pattern.
  alignas(64) std::array<std::array<uint64_t, kMaxLanes>, kPointerRows> pointers;

  RangeCache* caches() { return reinterpret_cast<RangeCache*>(this + 1); }
};

/// A wait flag, beside one for each barrier at which whole waves wait for the whole block.
constexpr uint32_t kNeedsScheduler = 1U << engine::Barriers::kCount;

/// Runs each strand from `begin` to `end` until it waits or is done, and adds its flag to `waits`.
/// It starts over for as long as that gives one barrier's flag alone, and else returns the flags.
using KernelEntry = uint32_t(Context*, Strand* begin, Strand* end, std::byte* shared,
                             const std::byte* arguments, uint32_t waits);

/// Stored beside the code, followed by its WaitPoints and LaneOffsets.
struct KernelLayout {
  uint64_t lanes = 0;
  uint64_t frameBytes = 0;
  uint64_t cacheCount = 0;
  uint64_t waitPointCount = 0;

  const WaitPoint* waitPoints() const { return reinterpret_cast<const WaitPoint*>(this + 1); }
  const LaneOffsets* laneOffsets() const {
    return reinterpret_cast<const LaneOffsets*>(waitPoints() + waitPointCount);
  }
};

inline std::string entrySymbol(uint32_t function) { return "function." + std::to_string(function); }
constexpr const char* kLayoutSymbol = "layout";

}  // namespace lockstep::jit
