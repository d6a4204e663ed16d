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
    ir::Pending queues;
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
  void limit(ir::Queue queue, unsigned allowed);

  std::array<uint64_t, ir::kQueueCount> issued_{};
  std::array<uint64_t, ir::kQueueCount> completed_{};
  Ticket latest_;
  bool areSplit_ = false;
  std::array<std::array<Ticket, 2>, ir::RegisterUse::kCount> loads_{};  ///< By register and half.
};

}  // namespace lockstep::check
