// The checker's own record of global memory, which also remembers what has been freed.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "tools/check/memory/host_stack.h"
#include "tools/check/memory/pools.h"
#include "tools/check/uninitialized/definedness.h"
#include "virtual_gpu/engine/allocation.h"

namespace lockstep::check {

/// What malloc gave to a kernel.
struct HeapBlock {
  uint64_t size = 0;
  FindingPlace allocatedAt;
  std::optional<FindingPlace> freedAt;
};

struct Region : std::enable_shared_from_this<Region> {
  engine::Allocation allocation;
  HostStack allocatedBy;
  HostStack freedBy;
  std::atomic<bool> freed = false;
  /// Empty for memory that is initialised from the start.
  std::optional<Definedness> contents;
  bool isHeap = false;
  std::map<uint64_t, HeapBlock> heapBlocks;
  Pools pools;
  bool hasBeenGuarded = false;
  uint64_t settledFor = 0;  ///< The command that knows of the host's writes so far.

  bool isHostVisible() const {
    using enum engine::MemoryKind;
    return (allocation.kind >= Managed && allocation.kind <= Registered) ||
           allocation.kind == ManagedModule;
  }

  bool isProgramsOwn() const { return allocation.kind <= engine::MemoryKind::Pinned; }
};

/// Why an access, or a free, is wrong.
struct Diagnosis {
  FindingKind kind = FindingKind::OutOfBounds;
  std::string where;  ///< As in "4 bytes past the end of a 64-byte allocation".
  std::shared_ptr<const Region> region;
  const HeapBlock* heapBlock = nullptr;
  std::shared_ptr<const Piece> piece = {};

  /// Adds the places at which the memory was allocated and freed.
  void addHistory(FindingRecord& record) const;
};

/// As in "4 bytes past the end of " + `what`, for an access at `offset` from its start.
std::string describeOffset(int64_t offset, uint64_t bytes, uint64_t size, std::string_view what);
std::string describeRegion(const Region& region);
Diagnosis diagnoseNear(std::shared_ptr<const Piece> piece, uint64_t address, uint64_t bytes);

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
  /// Applies `edit` to the live region that holds `address`, if there is one.
  void change(uint64_t address, const std::function<void(Region&)>& edit);
  /// Takes in what the host has written, before the command `serial` first touches the region. For
  /// 0, it always does. A command that `watchesHost` may see later writes too.
  void settle(Region& region, uint64_t serial, bool watchesHost = false) const;
  /// A kernel that is not watched may have written anything, and used the heap.
  void forgetContents();
  bool knowsHeap() const { return knowsHeap_; }

 private:
  using Map = std::map<uint64_t, std::shared_ptr<Region>>;

  mutable std::mutex mutex_;
  std::atomic<bool> knowsHeap_ = true;
  Map live_;
  Map freed_;  ///< Until their addresses are used again.
};

}  // namespace lockstep::check
