#include "tools/profile/timing.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "support/bits.h"
#include "target/residency.h"
#include "tools/profile/cost_model.h"

namespace lockstep::profile {
namespace {

constexpr double kLineBytes = 128;
constexpr double kSpecialLanesPerCycle = 16;
constexpr double kCyclesBetweenInstructions = 4;  ///< Of one wave.
constexpr double kLoadLatencyCycles = 400;

struct Limit {
  double nanoseconds;
  const char* name;
};

uint64_t volumeOf(const std::array<uint32_t, 3>& extent) {
  return uint64_t{extent[0]} * extent[1] * extent[2];
}

/// A request takes a cycle, or two if it needs the cache, and one more for each pass through the
/// banks or line of the cache.
double loadStoreCycles(const Counters& counters) {
  double cycles = counters.atomicCollisions;
  for (const SharedCounts& each :
       {counters.sharedLoad, counters.sharedStore, counters.sharedAtomic})
    cycles += each.requests + each.passes;
  for (const GlobalCounts& each : {counters.globalLoad, counters.globalStore, counters.globalAtomic,
                                   counters.localLoad, counters.localStore}) {
    // The four sectors of a line that is used in full go together.
    const double lines = each.sectors - 3 * each.bytes / kLineBytes;
    cycles += 2 * each.requests + std::max<double>(lines, each.requests);
  }
  return cycles;
}

TimeEstimate estimate(const ProfiledLaunch& launch, const ProfiledKernel& kernel) {
  const Target& target = requireTarget(kernel.target);
  const Hardware& gpu = typicalHardware(target);
  const CostModel costs(gpu, kernel.lanes);
  const Counters& counters = launch.counters;
  // Launches of several sizes are taken to fill the GPU.
  const bool hasShape = volumeOf(launch.grid) != 0 && volumeOf(launch.block) != 0;
  const uint64_t blocks = hasShape ? volumeOf(launch.grid) : gpu.processors;
  const uint64_t blocksEach = divideRoundingUp(blocks, gpu.processors);
  const double busiestShare = 1.0 * blocksEach / blocks;
  const double unevenness = busiestShare * gpu.processors;
  const auto ofCycles = [&](double cycles) { return cycles * busiestShare / gpu.gigahertz; };

  double latency = 0;
  if (hasShape) {
    const auto threads = static_cast<unsigned>(std::min<uint64_t>(volumeOf(launch.block), 1024));
    const unsigned resident = residencyOf(target, {.sharedBytes = launch.sharedBytes,
                                                   .blockThreads = threads,
                                                   .lanes = kernel.lanes,
                                                   .wgpMode = false})
                                  .blocks;
    const double waves = 1.0 * blocks * divideRoundingUp(threads, kernel.lanes);
    const double cycles =
        kCyclesBetweenInstructions * counters.instructions / waves +
        (counters.globalLoad.requests != 0 ? kLoadLatencyCycles * launch.count : 0);
    latency = divideRoundingUp(blocksEach, std::max(resident, 1U)) * cycles / gpu.gigahertz;
  }
  const double issued =
      std::max<double>(CostModel::ofLanes(1.0 * counters.vectorInstructions * kernel.lanes),
                       counters.scalarInstructions);
  const auto longest = [](std::initializer_list<Limit> limits) {
    return std::ranges::max(limits, {}, &Limit::nanoseconds);
  };
  const Limit computing = longest(
      {{ofCycles(issued / gpu.issueWidth), "instructions"},
       {costs.nanosecondsOfFlops(counters) * unevenness, "arithmetic"},
       {ofCycles(counters.mix.special * kernel.lanes / kSpecialLanesPerCycle), "arithmetic"},
       {latency, "latency"}});
  const Limit nearby{ofCycles(loadStoreCycles(counters)), "shared memory and L1"};
  const Limit distant = longest({{costs.nanosecondsInL2(counters) * unevenness, "L2"},
                                 {costs.nanosecondsInDram(counters), "DRAM"}});
  // The three overlap, but never perfectly.
  return {std::hypot(computing.nanoseconds, nearby.nanoseconds, distant.nanoseconds) / 1000,
          longest({computing, nearby, distant}).name};
}

void setAchievedRate(auto& timed) {
  const double microseconds = timed.estimatedTime.microseconds;
  timed.estimatedRoofline.achievedGigaflops =
      microseconds == 0 ? 0 : flopsOf(timed.counters) / microseconds / 1000;
}

}  // namespace

void estimateTimes(Profile& profile) {
  std::vector<std::map<std::string, double>> byLimit(profile.kernels.size());
  for (ProfiledLaunch& launch : profile.launches) {
    launch.estimatedTime = estimate(launch, profile.kernels.at(launch.kernel));
    setAchievedRate(launch);
    byLimit[launch.kernel][launch.estimatedTime.limit] += launch.estimatedTime.microseconds;
  }
  for (size_t index = 0; ProfiledKernel& kernel : profile.kernels) {
    kernel.estimatedTime = {};
    double most = -1;
    for (const auto& [limit, microseconds] : byLimit[index++]) {
      kernel.estimatedTime.microseconds += microseconds;
      if (microseconds > most) kernel.estimatedTime.limit = limit;
      most = std::max(most, microseconds);
    }
    setAchievedRate(kernel);
  }
}

}  // namespace lockstep::profile
