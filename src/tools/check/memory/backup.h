#pragma once

#include <mutex>
#include <unordered_map>

#include "tools/check/memory/byte_set.h"
#include "tools/check/memory/regions.h"

namespace lockstep::check {

/// What memory held before one command wrote to it.
class Backup {
 public:
  static constexpr uint64_t kPageBytes = 4096;

  using Copy = std::unique_ptr<std::array<std::byte, kPageBytes>>;

  /// Fresh memory would take a fault for each page, in each launch.
  class Spares {
   public:
    Copy take();
    void giveBack(Copy copy);

   private:
    std::mutex mutex_;
    std::vector<Copy> copies_;
  };

  explicit Backup(Spares& spares) : spares_(spares) {}
  ~Backup();
  Backup(const Backup&) = delete;
  Backup& operator=(const Backup&) = delete;

  /// To be called before each write, by any thread.
  void save(const Region& region, uint64_t begin, uint64_t bytes);

  // These two are for saved bytes, once nothing writes any more.

  void restore(const ByteSet& bytes) const;
  /// Those of a line's bytes that no longer have their old values.
  uint64_t changedIn(uint64_t line, uint64_t mask) const;

 private:
  struct Page {
    engine::Range range;  ///< Its part of one region.
    Copy bytes = {};      ///< Null for zeros, as in new memory.

    std::byte at(uint64_t address) const {
      return bytes ? (*bytes)[address - range.begin] : std::byte{};
    }
  };

  /// Registered ranges may share a page.
  struct alignas(64) Stripe {
    std::mutex mutex;
    std::unordered_multimap<uint64_t, Page> pages;
  };

  const Page* find(uint64_t address) const;

  Spares& spares_;
  std::array<Stripe, 13> stripes_;
};

}  // namespace lockstep::check
