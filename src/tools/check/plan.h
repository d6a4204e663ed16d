// What can be known about a kernel before it runs, and which of its operations are watched.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "support/check_notes.h"
#include "virtual_gpu/engine/observer.h"

namespace lockstep::check {

/// A watched operation.
struct CheckSite {
  static constexpr uint32_t kPlaceBits = 14;

  const ir::Operation* operation = nullptr;
  /// From here up to `operation`, the operations have no events of their own.
  const ir::Operation* firstUnwatched = nullptr;
  /// A product of a group whose result this may read before the wait for it.
  const ir::Operation* earlyProduct = nullptr;
  /// For a load that is onlySelected: the Select, in its basic block, that shows where it is
  /// wanted.
  const ir::Operation* selectedBy = nullptr;
  std::optional<Note> note;  ///< For a store that is plainly one.
  uint32_t function = 0;
  uint32_t loop = 0;  ///< The outermost one around it; 0 for none.
  uint32_t line = 0;
  uint16_t place = 0;  ///< Shared by the accesses of one kind at one place in the source.

  bool isSelectedIf = false;  ///< The condition under which `selectedBy` takes its value.
  bool selectsLoads = false;
  bool syncsLanes = false;
  bool shuffles = false;
  bool inLibrary = false;
  bool decides = false;         ///< A branch depends on it.
  bool decidesExit = false;     ///< A branch out of a loop does.
  bool seedsSwap = false;       ///< A load of the value that a compare-and-swap expects.
  bool onlySelected = false;    ///< A load that the source may make under a condition.
  bool ignoresResult = false;   ///< An atomic that learns nothing of who came before it.
  bool followsFence = false;    ///< A store with no other store or barrier since a fence.
  bool precedesFence = false;   ///< A load with no store before the next fence.
  bool isComputedWith = false;  ///< A load near products, which feeds more than them.
  bool pollsShared = false;     ///< A read of shared memory that a loop waits on.

  uint32_t origin() const { return operation->origin; }
  /// An atomic on a byte or a half is made as one on the word around it, which may reach past the
  /// end.
  bool mayBeWidened() const {
    using enum ir::AtomicKind;
    const ir::AtomicKind kind = operation->access.atomic;
    const bool isBitwise = kind == CompareExchange || kind == And || kind == Or || kind == Xor;
    return (operation->opcode == ir::Opcode::Atomic ? isBitwise : seedsSwap) &&
           operation->access.bytes() == 4;
  }
};

class Plan {
 public:
  explicit Plan(const ir::Program& program);

  engine::Watch watchOf(const ir::Operation& operation) const;
  const CheckSite& site(uint32_t tag) const { return sites_[tag]; }
  size_t sites() const { return sites_.size(); }
  const CheckSite& siteAtPlace(uint16_t place) const { return sites_[placeSites_[place]]; }
  /// Above every CheckSite::place.
  size_t places() const { return placeSites_.size() + 1; }

  std::optional<uint64_t> constant(uint32_t function, ir::Value value) const;

  /// For a loop's backward jump, the read that the loop waits on. Else `operation` itself.
  const ir::Operation& pollOf(const ir::Operation& operation) const;

  bool hasSourceLines() const { return hasSourceLines_; }
  /// Loads complete later than their instruction.
  bool countsWaits() const { return countsWaits_; }
  /// Some compare-and-swap expects a value whose load could not be found.
  bool hasHiddenSeeds() const { return hasHiddenSeeds_; }
  /// Some loop may be waiting for another thread.
  bool polls() const { return loopsPoll_; }
  /// Some access may read a flag, as far as the code itself shows.
  bool readsFlags() const { return readsFlags_; }
  bool pollsShared() const { return pollsShared_; }
  /// It may come after a command of another stream, or after the host, by reading a flag.
  bool mayAcquire() const { return loopsPoll_ || hasAcquires_; }
  bool hasBarriers() const { return hasBarriers_; }
  bool callsHeap() const { return callsHeap_; }
  /// A power of two, up to 16, that divides the size of every write to that space.
  unsigned granuleOf(ir::Space space) const {
    const unsigned sizes = space == ir::Space::Shared ? sharedWriteSizes_ : globalWriteSizes_;
    return sizes & -sizes;
  }

 private:
  class FunctionPlanner;

  std::vector<CheckSite> sites_;
  std::vector<uint32_t> placeSites_;
  std::unordered_map<std::string, uint16_t> places_;
  std::unordered_map<const ir::Operation*, engine::Watch> watches_;
  std::unordered_map<const ir::Operation*, const ir::Operation*> polls_;
  std::vector<std::unordered_map<uint32_t, uint64_t>> constants_;
  bool hasSourceLines_;
  bool countsWaits_ = false;
  bool hasHiddenSeeds_ = false;
  bool loopsPoll_ = false;
  bool pollsShared_ = false;
  bool readsFlags_ = false;
  bool hasAcquires_ = false;
  bool hasBarriers_ = false;
  bool callsHeap_ = false;
  // Joined by or.
  unsigned sharedWriteSizes_ = 16;
  unsigned globalWriteSizes_ = 16;
};

/// The innermost of an instruction's places that is in the user's own code, or null.
const SourceLocation* usersPlaceOf(const ir::Origin& origin);

}  // namespace lockstep::check
