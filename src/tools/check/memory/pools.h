// The pieces that a program's own allocator cuts from one allocation.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "tools/check/memory/host_stack.h"
#include "virtual_gpu/engine/launch.h"

namespace lockstep::check {

struct Piece {
  engine::Range range;
  HostStack allocatedBy;
  std::optional<HostStack> freedBy = {};
};

class Pools {
 public:
  bool empty() const { return pools_.empty() && pieces_.empty(); }

  void addPool(uint64_t address, uint64_t bytes);
  void endPool(uint64_t address);
  void freeAllIn(uint64_t pool, const HostStack& caller);
  /// Replaces the pieces that it overlaps, and gives the bytes that it takes over from freed ones.
  std::vector<engine::Range> addPiece(Piece piece);
  void freePiece(uint64_t address, const HostStack& caller);

  /// Outside the pools, only freed pieces are forbidden.
  bool allows(uint64_t address, uint64_t bytes) const;
  /// These give null if there is none.
  std::shared_ptr<const Piece> pieceAt(uint64_t address) const;
  std::shared_ptr<const Piece> nearestPiece(uint64_t address) const;
  /// Empty if there is none.
  engine::Range poolAt(uint64_t address) const;

 private:
  std::map<uint64_t, uint64_t> pools_;  ///< Their sizes.
  std::map<uint64_t, std::shared_ptr<const Piece>> pieces_;
};

}  // namespace lockstep::check
