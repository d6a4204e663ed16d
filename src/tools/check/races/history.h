// The shadow memory of the race checker: for each word, a few of the accesses to it.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <unordered_map>

#include "tools/check/plan.h"
#include "tools/check/words.h"

namespace lockstep::check {

enum class AccessKind : uint8_t {
  Read,
  AtomicRead,
  BlockAtomicRead,  ///< Atomic only for the threads of its block.
  Write,
  Overwritten,  ///< A Write whose value the memory no longer holds.
  Signal,       ///< A volatile store after a fence, that nobody has seen yet.
  AtomicWrite,
  BlockAtomicWrite,
};

constexpr bool isWrite(AccessKind kind) { return kind >= AccessKind::Write; }

struct Stamp {
  /// The time of a unit's write until its thread has waited for it.
  static constexpr uint32_t kRunning = UINT32_MAX;

  uint32_t block;
  uint32_t time;
  uint32_t bytes : 4;  ///< Those of the word; none if the stamp is unused.
  AccessKind kind : 4;
  uint32_t thread : 10;
  uint32_t place : CheckSite::kPlaceBits;
};

class History {
 public:
  static constexpr unsigned kPageWords = 64;

  /// One stamp for each word of a page. A page gets further layers as its words need them.
  struct Layer {
    std::array<Stamp, kPageWords> stamps;
    Layer* next;
  };

  /// The first layer of the page that holds a word.
  Layer& pageOf(uint64_t word) {
    if (word / kPageWords != openPage_) open(word / kPageWords);
    return *openLayer_;
  }

  Layer* newLayer();

  /// Calls `visit` with each stamp on these bytes, its word, and the mask of the bytes in that
  /// word.
  template <class Visit>
  void forEachStamp(uint64_t address, uint64_t bytes, Visit visit) {
    forEachWord(address, bytes, [&](uint64_t word, unsigned mask) {
      for (Layer* layer = &pageOf(word); layer != nullptr; layer = layer->next) {
        if (Stamp& stamp = layer->stamps[word % kPageWords]; (stamp.bytes & mask) != 0)
          visit(stamp, word, mask);
      }
    });
  }

  /// For memory that is given to a new owner.
  void forget(uint64_t address, uint64_t bytes);

 private:
  static constexpr unsigned kDirectoryPages = 128;
  static constexpr unsigned kLayersPerBatch = 32;

  using Directory = std::array<Layer*, kDirectoryPages>;

  struct Recent {
    uint64_t number = ~uint64_t{0};
    Directory* directory = nullptr;
  };

  void open(uint64_t page);

  uint64_t openPage_ = ~uint64_t{0};
  Layer* openLayer_ = nullptr;

  /// Of a prime size, because allocations lie powers of two apart.
  std::array<Recent, 61> recent_;
  std::unordered_map<uint64_t, Directory> directories_;
  std::deque<std::array<Layer, kLayersPerBatch>> batches_;
  unsigned unusedLayers_ = 0;
};

}  // namespace lockstep::check
