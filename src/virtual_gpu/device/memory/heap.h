#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <unordered_map>

namespace lockstep::device {

/// Serves malloc and free in kernels from one range. Its records are on the host, where a kernel
/// cannot damage them. Any thread may use it.
class Heap {
 public:
  Heap(uint64_t begin, uint64_t size) { addFree(begin, size); }

  /// Aligned to 16 bytes; 0 if there is no room.
  uint64_t allocate(uint64_t bytes);

  /// False if `address` is not in use.
  bool release(uint64_t address);

 private:
  using FreeRun = std::map<uint64_t, uint64_t>::iterator;

  void addFree(uint64_t begin, uint64_t size);
  void removeFree(FreeRun run);

  std::mutex mutex_;
  std::unordered_map<uint64_t, uint64_t> usedSizes_;
  std::map<uint64_t, uint64_t> freeSizes_;
  std::set<std::pair<uint64_t, uint64_t>> freeBySize_;
};

}  // namespace lockstep::device
