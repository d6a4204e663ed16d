// One wave's s_waitcnt counters, and the registers that wait on them.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "ir/counting.h"

namespace lockstep::check {

class Counters {
 public:
  /// An instruction's place in the queues that it entered.
  struct Ticket {
    uint64_t vector = 0;
    uint64_t scalar = 0;
    uint32_t origin = 0;
    ir::Pending kind = ir::Pending::Nothing;
  };

  struct Hazard {
    ir::RegisterUse use;
    Ticket load;
  };

  void reset() { completed_ = issued_; }

  /// A register that the instruction may not touch yet.
  std::optional<Hazard> findHazard(const ir::Counting& instruction) const;
  void execute(const ir::Counting& instruction, uint32_t origin);

  /// That of the latest instruction to enter a queue.
  const Ticket& latest() const { return latest_; }
  bool isOutstanding(const Ticket& ticket) const;

  /// The weakest wait that covers it, as in "s_waitcnt vmcnt(1)".
  std::string cureFor(const Ticket& ticket) const;
  void waitFor(const Ticket& ticket);

 private:
  /// Each returns in order, but for the last. All but the first count on LGKMcnt.
  enum Queue : uint8_t { kVector, kShared, kGlobalShare, kUnordered, kQueueCount };

  static Queue scalarQueueOf(ir::Pending kind);
  void limit(Queue queue, unsigned most);

  std::array<uint64_t, kQueueCount> issued_{};
  std::array<uint64_t, kQueueCount> completed_{};
  Ticket latest_;
  std::array<std::array<Ticket, 2>, ir::RegisterUse::kCount> loads_{};  ///< By register and half.
};

}  // namespace lockstep::check
