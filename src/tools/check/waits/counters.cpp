#include "tools/check/waits/counters.h"

#include <fmt/core.h>

#include <algorithm>

namespace lockstep::check {

bool Counters::isOutstanding(const Ticket& ticket) const {
  return ticket.vector > completed_[ticket.queues.vector] ||
         ticket.scalar > completed_[ticket.queues.scalar];
}

std::optional<Counters::Hazard> Counters::findHazard(const ir::Counting& instruction) const {
  if (issued_ == completed_) return std::nullopt;
  const ir::Pending queues = instruction.pending;
  const bool inOrder = (queues.vector == ir::kNoQueue) != (queues.scalar == ir::kNoQueue) &&
                       queues.scalar != ir::kUnordered;
  std::optional<Hazard> worst;
  for (const ir::RegisterUse& use : instruction.registers) {
    for (unsigned half = 0; half < 2; ++half) {
      const Ticket& load = loads_[use.index][half];
      if ((use.halves >> half & 1) == 0 || !isOutstanding(load)) continue;
      if (use.written && inOrder && load.queues == queues) continue;
      if (!worst || load.vector > worst->load.vector) worst = {use, load};
      if (load.queues == worst->load.queues && load.scalar > worst->load.scalar)
        worst = {use, load};
    }
  }
  return worst;
}

void Counters::limit(ir::Queue queue, unsigned allowed) {
  if (!isBoundBy(queue, allowed)) return;
  if (issued_[queue] - completed_[queue] > allowed) completed_[queue] = issued_[queue] - allowed;
}

void Counters::execute(const ir::Counting& instruction, uint32_t origin) {
  for (unsigned index = ir::kNoQueue + 1;
       instruction.waits != ir::Counting::kNoWaits && index < ir::kQueueCount; ++index) {
    const auto queue = static_cast<ir::Queue>(index);
    limit(queue, instruction.waits[counterOf(queue)]);
  }
  const ir::Pending queues = instruction.pending;
  if (queues == ir::Pending()) return;
  areSplit_ = instruction.hasSplitCounters;
  const auto enter = [&](ir::Queue queue) -> uint64_t {
    if (queue == ir::kNoQueue) return 0;
    ++issued_[queue];
    limit(queue, ir::kMostOutstanding);
    return issued_[queue];
  };
  latest_ = {enter(queues.vector), enter(queues.scalar), origin, queues};
  for (const ir::RegisterUse& use : instruction.registers) {
    for (unsigned half = 0; half < 2; ++half) {
      if (use.written && (use.halves >> half & 1) != 0) loads_[use.index][half] = latest_;
    }
  }
}

std::string Counters::cureFor(const Ticket& ticket) const {
  std::string text;
  for (const auto& [queue, place] : {std::pair(ticket.queues.vector, ticket.vector),
                                     std::pair(ticket.queues.scalar, ticket.scalar)}) {
    if (place <= completed_[queue]) continue;
    const std::string_view name = nameOf(counterOf(queue), areSplit_);
    const uint64_t left = queue == ir::kUnordered ? 0 : issued_[queue] - place;
    if (areSplit_) {
      text += fmt::format("{}s_wait_{} {}", text.empty() ? "" : "; ", name, left);
    } else if (queue == ir::kVectorStores) {
      return fmt::format("s_waitcnt_vscnt null, {}", left);
    } else {
      text += fmt::format("{} {}({})", text.empty() ? "s_waitcnt" : "", name, left);
    }
  }
  return text;
}

void Counters::waitFor(const Ticket& ticket) {
  const auto [vector, scalar] = ticket.queues;
  completed_[vector] = std::max(completed_[vector], ticket.vector);
  completed_[scalar] = std::max(completed_[scalar], ticket.scalar);
}

}  // namespace lockstep::check
