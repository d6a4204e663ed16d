#include "tools/check/waits/counters.h"

#include <fmt/core.h>

#include <algorithm>

namespace lockstep::check {
namespace {

using ir::Pending;

/// A counter has six bits, and a wave stalls rather than overflow it.
constexpr unsigned kMostOutstanding = 63;

}  // namespace

Counters::Queue Counters::scalarQueueOf(Pending kind) {
  return kind == Pending::GlobalShare ? kGlobalShare
         : kind == Pending::Unordered ? kUnordered
                                      : kShared;
}

bool Counters::isOutstanding(const Ticket& ticket) const {
  return ticket.vector > completed_[kVector] ||
         ticket.scalar > completed_[scalarQueueOf(ticket.kind)];
}

std::optional<Counters::Hazard> Counters::findHazard(const ir::Counting& instruction) const {
  if (issued_ == completed_) return std::nullopt;
  const Pending kind = instruction.pending;
  const bool inOrder =
      kind == Pending::VectorLoad || kind == Pending::Shared || kind == Pending::GlobalShare;
  std::optional<Hazard> worst;
  for (const ir::RegisterUse& use : instruction.registers) {
    for (unsigned half = 0; half < 2; ++half) {
      const Ticket& load = loads_[use.index][half];
      if ((use.halves >> half & 1) == 0 || !isOutstanding(load)) continue;
      if (use.written && inOrder && load.kind == kind) continue;
      if (!worst || load.vector > worst->load.vector) worst = {use, load};
      if (load.kind == worst->load.kind && load.scalar > worst->load.scalar) worst = {use, load};
    }
  }
  return worst;
}

void Counters::limit(Queue queue, unsigned most) {
  if (issued_[queue] - completed_[queue] > most) completed_[queue] = issued_[queue] - most;
}

void Counters::execute(const ir::Counting& instruction, uint32_t origin) {
  limit(kVector, std::min<unsigned>(instruction.vectorWait, kMostOutstanding));
  // The other queues may have emptied first, so each can still hold the whole count.
  limit(kShared, std::min<unsigned>(instruction.scalarWait, kMostOutstanding));
  limit(kGlobalShare, std::min<unsigned>(instruction.scalarWait, kMostOutstanding));
  if (instruction.scalarWait == 0) limit(kUnordered, 0);

  const Pending kind = instruction.pending;
  if (kind == Pending::Nothing) return;
  latest_ = {.origin = origin, .kind = kind};
  if (kind == Pending::VectorLoad || kind == Pending::GenericLoad)
    latest_.vector = ++issued_[kVector];
  if (kind != Pending::VectorLoad) latest_.scalar = ++issued_[scalarQueueOf(kind)];
  limit(kVector, kMostOutstanding);
  limit(kShared, kMostOutstanding);
  for (const ir::RegisterUse& use : instruction.registers) {
    for (unsigned half = 0; half < 2; ++half) {
      if (use.written && (use.halves >> half & 1) != 0) loads_[use.index][half] = latest_;
    }
  }
}

std::string Counters::cureFor(const Ticket& ticket) const {
  std::string text = "s_waitcnt";
  if (ticket.vector > completed_[kVector])
    text += fmt::format(" vmcnt({})", issued_[kVector] - ticket.vector);
  if (const Queue queue = scalarQueueOf(ticket.kind); ticket.scalar > completed_[queue])
    text += fmt::format(" lgkmcnt({})", queue == kUnordered ? 0 : issued_[queue] - ticket.scalar);
  return text;
}

void Counters::waitFor(const Ticket& ticket) {
  const Queue queue = scalarQueueOf(ticket.kind);
  completed_[kVector] = std::max(completed_[kVector], ticket.vector);
  completed_[queue] = std::max(completed_[queue], ticket.scalar);
}

}  // namespace lockstep::check
