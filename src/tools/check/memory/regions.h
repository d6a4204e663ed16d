// The checker's own record of global memory, which also remembers what has been freed.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "tools/check/memory/host_stack.h"
#include "tools/check/uninitialized/definedness.h"
#include "virtual_gpu/engine/allocation.h"

namespace lockstep::check {

/// What malloc gave to a kernel.
struct HeapBlock {
  uint64_t size = 0;
  FindingPlace allocatedAt;
  std::optional<FindingPlace> freedAt;
};

struct Region {
  engine::Allocation allocation;
  HostStack allocatedBy;
  HostStack freedBy;
  std::atomic<bool> freed = false;
  /// Empty for memory that the host can write unseen.
  std::optional<Definedness> contents;
  bool isHeap = false;
  std::map<uint64_t, HeapBlock> heapBlocks;

  bool isProgramsOwn() const { return allocation.kind <= engine::MemoryKind::Pinned; }
};

/// Why an access, or a free, is wrong.
struct Diagnosis {
  FindingKind kind = FindingKind::OutOfBounds;
  std::string where;  ///< As in "4 bytes past the end of a 64-byte allocation".
  std::shared_ptr<const Region> region;
  const HeapBlock* heapBlock = nullptr;

  /// Adds the places at which the memory was allocated and freed.
  void addHistory(FindingRecord& record) const;
};

/// As in "4 bytes past the end of " + `what`, for an access at `offset` from its start.
std::string describeOffset(int64_t offset, uint64_t bytes, uint64_t size, std::string_view what);
std::string describeRegion(const Region& region);

/// Any thread may use it.
class Regions {
 public:
  /// Unless it is new, nothing is known of its past, and it counts as initialised.
  void add(const engine::Allocation& allocation, bool isNew);
  void retire(uint64_t address);

  /// The live region that holds `address`, or null.
  std::shared_ptr<Region> find(uint64_t address) const;
  std::vector<std::shared_ptr<Region>> all() const;

  Diagnosis diagnose(uint64_t address, uint64_t bytes) const;

 private:
  using Map = std::map<uint64_t, std::shared_ptr<Region>>;

  mutable std::mutex mutex_;
  Map live_;
  Map freed_;  ///< Until their addresses are used again.
};

}  // namespace lockstep::check
