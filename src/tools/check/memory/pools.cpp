#include "tools/check/memory/pools.h"

namespace lockstep::check {

void Pools::addPool(uint64_t address, uint64_t bytes) {
  // It may be a piece of another pool.
  pieces_.erase(pieces_.lower_bound(address), pieces_.lower_bound(address + bytes));
  pools_[address] = bytes;
}

void Pools::endPool(uint64_t address) {
  if (const auto pool = pools_.extract(address))
    pieces_.erase(pieces_.lower_bound(address), pieces_.lower_bound(address + pool.mapped()));
}

void Pools::freeAllIn(uint64_t pool, const HostStack& caller) {
  const uint64_t end = pool + poolAt(pool).size;
  for (auto at = pieces_.lower_bound(pool); at != pieces_.end() && at->first < end; ++at)
    freePiece(at->first, caller);
}

std::vector<engine::Range> Pools::addPiece(Piece piece) {
  const uint64_t begin = piece.range.begin;
  const uint64_t end = begin + piece.range.size;
  std::vector<engine::Range> reused;
  const std::shared_ptr<const Piece> first = pieceAt(begin);
  for (auto at = pieces_.lower_bound(first ? first->range.begin : begin);
       at != pieces_.end() && at->first < end;) {
    const std::shared_ptr<const Piece> old = at->second;
    at = pieces_.erase(at);
    if (!old->freedBy) continue;
    const uint64_t from = std::max(begin, old->range.begin);
    reused.push_back({from, std::min(end, old->range.begin + old->range.size) - from});
  }
  pieces_[begin] = std::make_shared<Piece>(std::move(piece));
  return reused;
}

void Pools::freePiece(uint64_t address, const HostStack& caller) {
  const auto found = pieces_.find(address);
  if (found != pieces_.end() && !found->second->freedBy)
    found->second =
        std::make_shared<Piece>(found->second->range, found->second->allocatedBy, caller);
}

bool Pools::allows(uint64_t address, uint64_t bytes) const {
  const auto next = pieces_.upper_bound(address);
  const Piece* piece = next != pieces_.begin() ? std::prev(next)->second.get() : nullptr;
  if (piece != nullptr && piece->range.contains(address, 1))
    return !piece->freedBy && piece->range.contains(address, bytes);
  const auto nextPool = pools_.upper_bound(address);
  return poolAt(address).size == 0 && (next == pieces_.end() || next->first >= address + bytes) &&
         (nextPool == pools_.end() || nextPool->first >= address + bytes);
}

std::shared_ptr<const Piece> Pools::pieceAt(uint64_t address) const {
  const auto next = pieces_.upper_bound(address);
  if (next == pieces_.begin() || !std::prev(next)->second->range.contains(address, 1))
    return nullptr;
  return std::prev(next)->second;
}

std::shared_ptr<const Piece> Pools::nearestPiece(uint64_t address) const {
  if (std::shared_ptr<const Piece> holder = pieceAt(address)) return holder;
  const engine::Range pool = poolAt(address);
  const auto isCandidate = [&](const auto& at) {
    return pool.contains(at->first, 1) && !at->second->freedBy;
  };
  const auto next = pieces_.upper_bound(address);
  const bool hasNext = next != pieces_.end() && isCandidate(next);
  if (next == pieces_.begin() || !isCandidate(std::prev(next)))
    return hasNext ? next->second : nullptr;
  const std::shared_ptr<const Piece>& before = std::prev(next)->second;
  // Overruns are more common than underruns.
  const uint64_t past = address - (before->range.begin + before->range.size);
  return hasNext && 4 * (next->first - address) < past ? next->second : before;
}

engine::Range Pools::poolAt(uint64_t address) const {
  const auto next = pools_.upper_bound(address);
  if (next == pools_.begin()) return {};
  const engine::Range pool{std::prev(next)->first, std::prev(next)->second};
  return pool.contains(address, 1) ? pool : engine::Range();
}

}  // namespace lockstep::check
