#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <unordered_map>
#include <vector>

#include "support/zeroed_memory.h"

namespace lockstep::device {

/// Serves malloc and free in kernels from one range. Its records are on the host, where a kernel
/// cannot damage them. Its users hold its mutex.
class Heap {
 public:
  Heap(uint64_t begin, uint64_t size);

  std::mutex mutex;

  /// Aligned to 16 bytes; 0 if there is no room.
  uint64_t allocate(uint64_t bytes);

  /// False if `address` is not in use.
  bool release(uint64_t address);

 private:
  using FreeRun = std::map<uint64_t, uint64_t>::iterator;

  static constexpr uint64_t kGranule = 16;
  static constexpr uint64_t kMostSmallGranules = 64;

  uint64_t takeRun(uint64_t size);
  void returnRun(uint64_t begin, uint64_t size);
  void returnSpares();
  uint8_t& granulesAt(uint64_t address) const;
  void addFree(uint64_t begin, uint64_t size);
  void removeFree(FreeRun run);

  uint64_t begin_;
  uint64_t size_;
  ZeroedMemory smallSizes_;  ///< For each granule, how many a small piece that starts there has.
  std::unordered_map<uint64_t, uint64_t> largeSizes_;
  /// Small pieces that were freed, by their granules. They join the runs only when those run out.
  std::array<std::vector<uint64_t>, kMostSmallGranules + 1> spares_;
  std::map<uint64_t, uint64_t> freeSizes_;
  std::set<std::pair<uint64_t, uint64_t>> freeBySize_;
};

}  // namespace lockstep::device
