// The order of one queue's commands, as streams.
//
// A plain run puts them all into one. Under `check`, each command has a stream that waits only for
// what barriers, events and semaphores have said, and so the checker of streams finds their races.
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <bitset>
#include <functional>

#include "interfaces/vulkan/gpu.h"

namespace lockstep::vulkan {

enum Stage : uint8_t { kIndirect, kCompute, kTransfer, kStageCount };
using Stages = std::bitset<kStageCount>;
constexpr Stages kAllStages{~0ULL};

/// The two sides of a dependency.
Stages stagesBefore(VkPipelineStageFlags2 flags);
Stages stagesAfter(VkPipelineStageFlags2 flags);

class Ordering {
 public:
  explicit Ordering(bool isChecked);

  void run(Stage stage, const std::function<void(CUstream)>& command);
  /// For work that follows everything, and that nothing waits for but the next mark.
  Mark runAside(const std::function<void(CUstream)>& work);

  Mark mark(Stages stages) const;
  void await(const Mark& mark, Stages stages);
  void barrier(Stages before, Stages after);

 private:
  Stream aside_;
  /// What a stage's next command waits for, and what waits for all its commands.
  std::array<Stream, kStageCount> gates_, ends_;
  std::vector<Stream> workers_;
  size_t commands_ = 0;
};

}  // namespace lockstep::vulkan
