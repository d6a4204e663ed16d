// The bytes of global memory that a command accesses.
#pragma once

#include <set>

#include "tools/check/access.h"
#include "tools/check/memory/backup.h"

namespace lockstep::check {

enum class Touch : uint8_t {
  Reads,
  Polls,  ///< A volatile or atomic read.
  Writes,
  Signals,  ///< A volatile or atomic store.
  Updates,
};

constexpr bool isWrite(Touch touch) { return touch >= Touch::Writes; }
constexpr bool isPlain(Touch touch) { return touch == Touch::Reads || touch == Touch::Writes; }
constexpr bool conflict(Touch a, Touch b) {
  return (isWrite(a) || isWrite(b)) && (isPlain(a) || isPlain(b));
}

/// One thread at a time may use it.
class Footprint {
 public:
  /// A kernel's CheckSite::place, or 0, and what is done there.
  using Key = std::pair<uint16_t, Touch>;

  /// `backup` may be null.
  explicit Footprint(Backup* backup) : backup_(backup), saved_(backup != nullptr ? 256 : 0) {}

  ByteSet& at(Key key) {
    const size_t index = key.first * kTouches + static_cast<size_t>(key.second);
    if (index >= byIndex_.size()) byIndex_.resize(2 * index + 1);
    if (byIndex_[index] == nullptr) byIndex_[index] = &sets_[key];
    return *byIndex_[index];
  }

  /// To be called for each access, before it is made.
  void enter(Region& region) {
    if (region.isHostVisible() && &region != lastHostRegion_) addHostRegion(region);
  }
  void willWrite(const Region& region, uint64_t begin, uint64_t bytes) {
    if (backup_ != nullptr && !savedAround(begin).contains(begin, bytes))
      save(region, begin, bytes);
  }

  void add(Key key, Region& region, uint64_t begin, uint64_t bytes);
  void add(const Access& access, Touch touch);
  void add(Footprint&& other);
  void addWrittenTo(ByteSet& written) const;

  std::map<Key, ByteSet>& sets() { return sets_; }
  const std::map<Key, ByteSet>& sets() const { return sets_; }
  /// The addresses of those regions that the host can access too.
  const std::set<uint64_t>& hostRegions() const { return hostRegions_; }

 private:
  static constexpr size_t kTouches = 5;

  void addHostRegion(const Region& region);
  void save(const Region& region, uint64_t begin, uint64_t bytes);

  engine::Range& savedAround(uint64_t address) {
    return saved_[address / Backup::kPageBytes * 0x9e3779b97f4a7c15 >> 56];
  }

  Backup* backup_;
  std::map<Key, ByteSet> sets_;
  std::vector<ByteSet*> byIndex_;
  std::set<uint64_t> hostRegions_;
  const Region* lastHostRegion_ = nullptr;
  std::vector<engine::Range> saved_;  ///< A cache.
  ByteSet ownBytes_;  ///< Written in the device's own buffers, which no two commands share.
};

}  // namespace lockstep::check
