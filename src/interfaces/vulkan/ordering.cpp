#include "interfaces/vulkan/ordering.h"

#include <algorithm>

namespace lockstep::vulkan {
namespace {

/// Commands that lie a multiple of this apart are taken to be in order.
constexpr size_t kWorkers = 61;

Stages named(VkPipelineStageFlags2 flags) {
  Stages stages;
  stages[kIndirect] = (flags & VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT) != 0;
  stages[kCompute] = (flags & VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT) != 0;
  stages[kTransfer] = (flags & (VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT |
                                VK_PIPELINE_STAGE_2_COPY_BIT | VK_PIPELINE_STAGE_2_CLEAR_BIT)) != 0;
  return (flags & VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT) != 0 ? kAllStages : stages;
}

void follow(const Stream& later, const Stream& earlier) {
  Mark mark;
  mark.add(earlier.get());
  mark.holdBack(later.get());
}

}  // namespace

Stages stagesBefore(VkPipelineStageFlags2 flags) {
  Stages stages = named(flags);
  if (stages[kCompute]) stages.set(kIndirect);
  return (flags & VK_PIPELINE_STAGE_2_BOTTOM_OF_PIPE_BIT) != 0 ? kAllStages : stages;
}

Stages stagesAfter(VkPipelineStageFlags2 flags) {
  Stages stages = named(flags);
  if (stages[kIndirect]) stages.set(kCompute);
  return (flags & VK_PIPELINE_STAGE_2_TOP_OF_PIPE_BIT) != 0 ? kAllStages : stages;
}

Ordering::Ordering(bool isChecked) : aside_(makeStream()) {
  if (!isChecked) return;
  std::ranges::generate(gates_, makeStream);
  std::ranges::generate(ends_, makeStream);
  workers_.resize(kWorkers);
}

void Ordering::run(Stage stage, const std::function<void(CUstream)>& command) {
  if (workers_.empty()) return command(aside_.get());
  Stream& worker = workers_[commands_++ % workers_.size()];
  if (!worker) worker = makeStream();
  follow(worker, gates_.at(stage));
  command(worker.get());
  follow(ends_.at(stage), worker);
}

Mark Ordering::runAside(const std::function<void(CUstream)>& work) {
  if (!workers_.empty()) mark(kAllStages).holdBack(aside_.get());
  work(aside_.get());
  Mark done;
  done.add(aside_.get());
  return done;
}

Mark Ordering::mark(Stages stages) const {
  Mark mark;
  if (workers_.empty() || stages.all()) mark.add(aside_.get());
  for (size_t stage = 0; !workers_.empty() && stage < kStageCount; ++stage) {
    // Dependencies form chains, even through a stage that runs nothing.
    if (stages[stage]) mark.add(gates_.at(stage).get());
    if (stages[stage]) mark.add(ends_.at(stage).get());
  }
  return mark;
}

void Ordering::await(const Mark& mark, Stages stages) {
  // Even if no stage waits, whatever this queue signals later comes after it.
  mark.holdBack(aside_.get());
  for (size_t stage = 0; !workers_.empty() && stage < kStageCount; ++stage) {
    if (stages[stage]) mark.holdBack(gates_.at(stage).get());
  }
}

void Ordering::barrier(Stages before, Stages after) {
  if (!workers_.empty() && after.any()) await(mark(before), after);
}

}  // namespace lockstep::vulkan
