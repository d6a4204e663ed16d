#pragma once

#include <cstring>
#include <vector>

#include "virtual_gpu/jit/runtime/abi.h"
#include "virtual_gpu/jit/runtime/aligned_buffer.h"

namespace lockstep::jit {

/// The functions that a strand is in, each with its frame. They are not on the host's stack, so a
/// strand can wait and be split at any depth.
class CallStack {
 public:
  CallStack(KernelEntry* kernel, size_t frameBytes) : frameBytes_(frameBytes) {
    levels_.push_back({kernel, AlignedBuffer(frameBytes)});
  }

  KernelEntry* entry() const { return levels_[depth_].entry; }
  size_t depth() const { return depth_; }
  std::byte* frame() const { return levels_[depth_].frame.data(); }

  void call(Strand& strand, KernelEntry* routine) {
    levels_[depth_].resume = strand.resume;
    if (++depth_ == levels_.size()) levels_.push_back({nullptr, AlignedBuffer(frameBytes_)});
    levels_[depth_].entry = routine;
    strand.resume = Strand::kStart;
    attach(strand);
  }

  void leave(Strand& strand) {
    strand.resume = levels_[--depth_].resume;
    attach(strand);
  }

  /// For `strand`, which is a copy of this one's.
  CallStack copyFor(Strand& strand) const {
    CallStack copy(levels_[0].entry, frameBytes_);
    for (size_t at = 0; at <= depth_; ++at) {
      if (at != 0) copy.levels_.push_back({levels_[at].entry, AlignedBuffer(frameBytes_)});
      copy.levels_[at].resume = levels_[at].resume;
      std::memcpy(copy.levels_[at].frame.data(), levels_[at].frame.data(), frameBytes_);
    }
    copy.depth_ = depth_;
    copy.attach(strand);
    return copy;
  }

 private:
  struct Level {
    KernelEntry* entry = nullptr;
    AlignedBuffer frame;
    uint32_t resume = Strand::kStart;
  };

  void attach(Strand& strand) const {
    strand.frame = frame();
    if (depth_ != 0) strand.incoming = levels_[depth_ - 1].frame.data();
  }

  size_t frameBytes_;
  size_t depth_ = 0;
  std::vector<Level> levels_;  ///< Those beyond `depth_` are kept for later calls.
};

}  // namespace lockstep::jit
