#include "tools/check/memory/annotations.h"

namespace lockstep::check {
namespace {

using Kind = engine::Annotation::Kind;

void apply(Region& region, const engine::Annotation& annotation, const HostStack& caller) {
  const auto [kind, address, wanted] = annotation;
  const uint64_t offset = address - region.allocation.address;
  const uint64_t bytes = std::min(wanted, region.allocation.size - offset);
  Pools& pools = region.pools;
  switch (kind) {
    case Kind::Pool:
      return pools.addPool(address, bytes);
    case Kind::PoolEnds:
      return pools.endPool(address);
    case Kind::PoolResets:
      return pools.freeAllIn(address, caller);
    case Kind::PieceEnds:
      return pools.freePiece(address, caller);
    case Kind::Written:
      return region.contents ? region.contents->define(offset, bytes) : void();
    case Kind::Piece:
    case Kind::PieceResized:
      if (bytes == 0) return kind == Kind::PieceResized ? pools.freePiece(address, caller) : void();
      for (const engine::Range& reused : pools.addPiece({{address, bytes}, caller})) {
        if (region.contents)
          region.contents->undefine(reused.begin - region.allocation.address, reused.size);
      }
  }
}

}  // namespace

void Annotations::add(const engine::Annotation& annotation) {
  const HostStack caller = HostStack::capture();
  streams_.withBacklog([&](Backlog backlog) {
    pending_.push_back({annotation, caller, backlog.latest});
    if (backlog.oldestUnfinished > backlog.latest) applyUpTo(backlog.oldestUnfinished, backlog);
  });
}

void Annotations::applyBefore(const Work& work) {
  streams_.withBacklog([&](Backlog backlog) { applyUpTo(work.serial, backlog); });
}

void Annotations::applyUpTo(uint64_t serial, Backlog backlog) {
  for (; !pending_.empty() && pending_.front().latest < serial; pending_.pop_front()) {
    const Entry& entry = pending_.front();
    const Kind kind = entry.annotation.kind;
    // A command of another stream is still to use it.
    if ((kind == Kind::PieceEnds || kind == Kind::PoolResets) &&
        backlog.oldestUnfinished <= entry.latest)
      continue;
    regions_.change(entry.annotation.address,
                    [&](Region& region) { apply(region, entry.annotation, entry.caller); });
  }
}

}  // namespace lockstep::check
