// Where accesses complete after their instruction, as on AMD's GPUs, a wave must wait for a counter
// before it touches their registers. Engines complete every instruction at once. This is the one
// model by which `check` tells whether the waits are enough, and `inspect` what each waits for.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::ir {

/// Before RDNA4, the second and the third are one.
enum Counter : uint8_t {
  kLoadCounter,
  kSharedCounter,
  kScalarCounter,
  kStoreCounter,
  kCounterCount
};

constexpr std::string_view nameOf(Counter counter, bool areSplit) {
  constexpr std::array<std::string_view, kCounterCount> kJoined{"vmcnt", "lgkmcnt", "lgkmcnt",
                                                                "vscnt"};
  constexpr std::array<std::string_view, kCounterCount> kSplit{"loadcnt", "dscnt", "kmcnt",
                                                               "storecnt"};
  return (areSplit ? kSplit : kJoined)[counter];
}

/// A counter has six bits, and a wave stalls rather than overflow it.
constexpr unsigned kMostOutstanding = 63;

/// What is in one queue completes in order, but for the last, which only a wait for zero empties.
enum Queue : uint8_t {
  kNoQueue,
  kVectorLoads,
  kVectorStores,
  kSharedAccesses,
  kGlobalShareAccesses,
  kUnordered,
  kQueueCount
};

constexpr Counter counterOf(Queue queue) {
  return queue == kVectorLoads    ? kLoadCounter
         : queue == kVectorStores ? kStoreCounter
         : queue == kUnordered    ? kScalarCounter
                                  : kSharedCounter;
}

/// Whether a queue holds no more than `allowed` once its counter has come down to that. It can hold
/// as many, since the counter's other queues may have emptied first.
constexpr bool isBoundBy(Queue queue, unsigned allowed) {
  return queue != kUnordered || allowed == 0;
}

/// The queues that an instruction enters. A generic access enters two.
struct Pending {
  Queue vector = kNoQueue;
  Queue scalar = kNoQueue;

  bool operator==(const Pending&) const = default;
};

struct RegisterUse {
  static constexpr uint16_t kFirstVector = 256;
  static constexpr uint16_t kFirstAccumulator = 512;
  static constexpr uint16_t kCount = 768;

  uint16_t index = 0;
  uint8_t halves = 3;  ///< Bit 0 for its low 16 bits, bit 1 for its high ones.
  bool written = false;
};

struct Counting {
  using Waits = std::array<uint8_t, kCounterCount>;
  static constexpr Waits kNoWaits{kMostOutstanding, kMostOutstanding, kMostOutstanding,
                                  kMostOutstanding};

  Pending pending = {};
  Waits waits = kNoWaits;  ///< The instruction waits until the counters are no higher than these.
  bool hasSplitCounters = false;
  std::vector<RegisterUse> registers = {};
  /// If not empty, why the instruction comes too soon after another, and the s_nop that it needs.
  std::string hazard = {};
};

}  // namespace lockstep::ir
