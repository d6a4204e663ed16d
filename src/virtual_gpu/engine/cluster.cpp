#include "virtual_gpu/engine/cluster.h"

#include <algorithm>

#include "virtual_gpu/engine/kernel.h"
#include "virtual_gpu/engine/units/units.h"

namespace lockstep::engine {
namespace {

/// Blocks that wait for their own units or for each other keep the thread while they get somewhere,
/// since every block that yields lets another start and take the host's caches.
constexpr unsigned kMostFruitlessRounds = 32;
constexpr unsigned kMostRounds = 1 << 16;

class ClusterRunner final : public BlockRunner {
 public:
  ClusterRunner(const RunnableKernel& kernel, const Launch& launch) : launch_(launch) {
    for (unsigned rank = 0; rank < launch.cluster.volume(); ++rank) {
      BlockState& block = runners_.emplace_back(kernel.newBlockRunner(launch))->state();
      block.cluster = &cluster_;
      block.rank = rank;
      cluster_.blocks.push_back(&block);
    }
  }

  RunStatus run(BlockRange& clusters) override {
    cluster_.unstarted = &clusters;
    while (running_ != 0 || clusters.next < clusters.end) {
      if (running_ == 0) start(clusters.next++);
      if (const RunStatus status = takeTurns(); status != RunStatus::Finished) return status;
    }
    return RunStatus::Finished;
  }

  std::vector<LanePosition> positions() const override {
    std::vector<LanePosition> all;
    for (const auto& runner : runners_) {
      for (const LanePosition& position : runner->positions())
        all.emplace_back(position).block = runner->state().index;
    }
    return all;
  }

 private:
  void start(uint64_t cluster) {
    const Dim3 first = firstBlockOf(launch_, cluster);
    for (const auto& runner : runners_) {
      BlockState& block = runner->state();
      const Dim3 offset = launch_.cluster.position(block.rank);
      const uint64_t row = uint64_t{first.z + offset.z} * launch_.grid.y + first.y + offset.y;
      block.index = row * launch_.grid.x + first.x + offset.x;
      block.hasExited = false;
      block.atClusterBarrier = {};
      block.tensorMemory.promised.clear();
      runner->start(block.index);
    }
    running_ = runners_.size();
  }

  RunStatus takeTurns() {
    for (unsigned round = 0, fruitless = 0; running_ != 0; ++round) {
      if (round == kMostRounds || fruitless == kMostFruitlessRounds) return RunStatus::Yielded;
      const uint64_t progress = cluster_.progress;
      for (const auto& runner : runners_) {
        if (runner->state().hasExited) continue;
        BlockRange none;
        const RunStatus status = runner->run(none);
        if (status == RunStatus::Finished) retire(runner->state());
        if (status == RunStatus::Stopped || launch_.control->stopped()) return RunStatus::Stopped;
      }
      deliverLateSignals(cluster_);
      fruitless = cluster_.progress == progress ? fruitless + 1 : 0;
    }
    return RunStatus::Finished;
  }

  void retire(BlockState& block) {
    block.hasExited = true;
    --running_;
    ++cluster_.progress;
    const TensorMemory& memory = block.tensorMemory;
    if (memory.granules == 0) return;
    launch_.control->report(
        {.kind = FaultKind::TensorMemoryLeak,
         .block = block.index,
         .thread = memory.allocatedBy,
         .origin = memory.allocatedAt,
         .why = "the block exits without freeing the tensor memory that it allocated"});
  }

  const Launch& launch_;
  Cluster cluster_;
  std::vector<std::unique_ptr<SingleBlockRunner>> runners_;
  size_t running_ = 0;
};

}  // namespace

Dim3 firstBlockOf(const Launch& launch, uint64_t cluster) {
  const Dim3 size = launch.cluster;
  const Dim3 at =
      Dim3{launch.grid.x / size.x, launch.grid.y / size.y, launch.grid.z / size.z}.position(
          cluster);
  return {at.x * size.x, at.y * size.y, at.z * size.z};
}

std::unique_ptr<BlockRunner> RunnableKernel::newRunner(const Launch& launch) const {
  if (launch.usesUnits || launch.cluster.volume() > 1)
    return std::make_unique<ClusterRunner>(*this, launch);
  return newBlockRunner(launch);
}

}  // namespace lockstep::engine
