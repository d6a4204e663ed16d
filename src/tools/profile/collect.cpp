#include "tools/profile/collect.h"

#include <deque>
#include <utility>

#include "support/error.h"
#include "support/hash.h"
#include "tools/profile/kernel_totals.h"
#include "tools/profile/timing.h"

namespace lockstep::profile {

class Collector::State {
 public:
  void operator()(ModuleRecord module) {
    images_[module.hash] = std::make_shared<std::string>(std::move(module.image));
  }

  void operator()(KernelRecord kernel) {
    LoadedKernel& loaded = loaded_[std::exchange(kernel.id, 0)];
    loaded.identity = hashOf(toLine(kernel));
    if (!indices_.contains(loaded.identity)) unlaunched_[loaded.identity] = std::move(kernel);
  }

  void operator()(LaunchRecord launch) {
    if (launch.running) {
      running_[launch.id] = std::move(launch);
      return;
    }
    running_.erase(launch.id);
    addLaunch(launch);
  }

  Collected finish() && {
    for (const auto& [id, launch] : running_) addLaunch(launch);
    std::vector<ProfiledKernel>& kernels = collected_.profile.kernels;
    double total = 0;
    for (KernelTotals& totals : totals_) {
      total += kernels.emplace_back(std::move(totals).finish(collected_.profile.launches))
                   .estimatedCostShare;
    }
    for (ProfiledKernel& kernel : kernels) kernel.estimatedCostShare /= total == 0 ? 1 : total;
    estimateTimes(collected_.profile);
    return std::move(collected_);
  }

 private:
  struct LoadedKernel {
    std::string identity;
    std::vector<uint64_t> lastCounts;
  };

  void addLaunch(const LaunchRecord& launch) {
    const auto found = loaded_.find(launch.kernel);
    if (found == loaded_.end())
      fail("the profile has lost a kernel; the temporary folder may be full");
    LoadedKernel& loaded = found->second;
    if (!launch.counts.empty()) loaded.lastCounts = launch.counts;
    const auto [slot, isNew] = indices_.try_emplace(loaded.identity, totals_.size());
    if (isNew) {
      KernelRecord kernel = std::move(unlaunched_.extract(loaded.identity).mapped());
      collected_.code.push_back({images_.at(kernel.moduleHash),
                                 launch.block[0] * launch.block[1] * launch.block[2],
                                 launch.dynamicSharedBytes});
      totals_.emplace_back(std::move(kernel), slot->second);
    }
    totals_[slot->second].addLaunch(launch, loaded.lastCounts, collected_.profile.launches);
  }

  Collected collected_;
  std::map<std::string, std::shared_ptr<const std::string>> images_;
  std::map<uint64_t, LoadedKernel> loaded_;
  std::map<uint64_t, LaunchRecord> running_;
  std::map<std::string, KernelRecord> unlaunched_;  ///< By identity, as is the next.
  std::map<std::string, uint32_t> indices_;
  std::deque<KernelTotals> totals_;
};

Collector::Collector() : state_(std::make_unique<State>()) {}

Collector::~Collector() = default;

void Collector::add(std::string_view record) { std::visit(*state_, parseRecord(record)); }

Collected Collector::result() const { return State(*state_).finish(); }

Collected collect(std::span<const std::string> records) {
  Collector collector;
  for (const std::string& line : records) collector.add(line);
  return collector.result();
}

}  // namespace lockstep::profile
