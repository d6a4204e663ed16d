// Memory for a framework's tensors. Its own allocator would cut them from large blocks, and so hide
// their bounds.
#pragma once

#include <unordered_map>

#include "interfaces/driver/embedding.h"
#include "interfaces/driver/streams/streams.h"

namespace lockstep::driver {

/// Allocating and freeing are in stream order, and never wait. Any thread may use it.
class TensorAllocator {
 public:
  /// In a capture, the memory lasts at least as long as the graph. Throws std::bad_alloc.
  uint64_t allocate(uint64_t bytes, const std::shared_ptr<Stream>& stream);
  void free(uint64_t address);
  void share(uint64_t address);
  void releaseSpares();

  TensorUsage usage();
  void resetUsage(bool peaks, bool totals);

 private:
  struct Block;
  using BlockPointer = std::shared_ptr<Block>;

  BlockPointer takeSpare(uint64_t bytes, const Stream& stream);
  BlockPointer makeBlock(uint64_t bytes, const std::shared_ptr<Stream>& stream);
  void count(uint64_t bytes, bool isFreed);

  std::mutex mutex_;
  std::unordered_map<uint64_t, BlockPointer> live_;
  /// By stream and size. Fresh pages would cost more than most operators on them. A tool gets none.
  std::map<std::pair<uint64_t, uint64_t>, std::vector<BlockPointer>> spares_;
  uint64_t spareBytes_ = 0;
  TensorUsage usage_;
};

}  // namespace lockstep::driver
