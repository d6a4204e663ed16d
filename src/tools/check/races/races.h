// Compares each access to shared or global memory with the earlier ones that are remembered.
//
// A word cannot remember all its readers. It keeps the two that are furthest apart, in other blocks
// if possible, then in other waves: whichever thread writes later, if it is unordered with any
// reader, it is with one of these. Spare room goes to readers from other lines.
#pragma once

#include "tools/check/memory/bounds.h"
#include "tools/check/races/meaning.h"
#include "tools/check/races/ordering.h"

namespace lockstep::check {

struct LaunchRaces {
  History history;
  Releases releases;
};

class Races {
 public:
  Races(const Scene& scene, const Bounds& bounds, Ordering& ordering, History& global);

  void beginBlock();
  void endBlock();
  void access(const Access& access, const Meaning& meaning);

  /// A copy that a thread started earlier is complete only now.
  void completeCopy(const CheckSite& site, unsigned thread, uint32_t offset, unsigned bytes);

  /// A write runs until completeUnitWrite().
  void accessGlobalForUnit(const CheckSite& site, unsigned thread, AccessKind kind,
                           uint64_t address, uint32_t bytes);
  void completeUnitWrite(unsigned thread, uint64_t address, uint32_t bytes);
  /// It is remembered here only if it `isOver` at once.
  void accessSharedForUnit(const CheckSite& site, unsigned thread, AccessKind kind,
                           BlockShadow& holder, uint32_t offset, uint32_t bytes, bool isOver);
  /// One to these bytes of global memory, by any thread of the launch.
  std::optional<Stamp> findThreadsWrite(uint64_t address, uint32_t bytes);

  Stamp stampOf(const CheckSite& site, unsigned thread, AccessKind kind) const;
  FindingPlace placeOf(const Stamp& stamp, std::string role) const;

 private:
  /// One lane at one word.
  struct Visit {
    const Access* access;  ///< Null when a copy completes, and for a unit.
    const CheckSite& site;
    BlockShadow* holder;  ///< Null in global memory.
    const Meaning& meaning;
    unsigned lane;
    uint64_t word;
    Stamp stamp;
  };

  /// A store of one value to one place by several lanes, which may go on to read it back.
  struct Broadcast {
    uint64_t address = 0;
    uint64_t lanes = 0;
    uint32_t time = 0;
    uint32_t value = 0;
  };

  struct Race {
    const CheckSite* site;
    ir::Space space;
    uint64_t word;
    Stamp now;
    Stamp old;
    const char* hint;
    uint64_t count = 1;

    const Stamp& read() const { return isWrite(now.kind) ? old : now; }
  };

  uint64_t lanesReadingBack(const Access& access);
  template <bool Shared>
  void checkLanes(const Access& access, uint64_t lanes, Meaning meaning);

  /// Other blocks of a cluster need not come after the holder's barriers.
  bool isStale(const Stamp& old) const {
    return !inCluster_ &&
           (old.block != static_cast<uint32_t>(scene_.block) || ordering_.isPast(old));
  }
  template <bool Shared>
  bool recordIfFirst(BlockShadow* holder, uint64_t word, const Stamp& now);
  /// False if the word has writes that not every thread of the block comes after.
  template <bool Shared>
  bool visit(const Visit& visit);
  void compare(const Visit& visit, Stamp& old, bool ordered);
  /// Whether a volatile read is of data, and not of a flag.
  bool readsData(const Visit& visit) const;
  bool conflicts(const Visit& visit, const Stamp& old) const;
  bool isBesideNarrowAtomic(const Stamp& plain, const Stamp& atomic) const;
  bool storesOneReduction(const Visit& visit, const Stamp& old) const;
  const ValueFlow& valueFlow() const;
  bool isExcused(const Visit& visit, const Stamp& old);
  bool storesSameValue(const Visit& visit, const Stamp& old) const;
  void report(const Visit& visit, const Stamp& old);
  bool mayBeHarmless(const Race& race) const;
  bool wasUsed(const Stamp& read) const;
  void tell(const Race& race) const;
  const char* hintFor(const Visit& visit, const Stamp& old);

  const Scene& scene_;
  const Bounds& bounds_;
  Ordering& ordering_;
  History& global_;
  bool inCluster_;
  std::vector<std::array<Broadcast, 4>> broadcasts_;  ///< By wave, the latest first.
  /// By place and wave: the lanes of this block that have stored there.
  std::vector<uint64_t> storingLanes_;
  /// By their places and the reader: those that count only if it uses what it has read.
  std::map<std::array<unsigned, 3>, Race> doubtful_;
};

}  // namespace lockstep::check
