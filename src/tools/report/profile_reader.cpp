#include "support/error.h"
#include "tools/report/counter_names.h"
#include "tools/report/json.h"
#include "tools/report/profile.h"

namespace lockstep::report {
namespace {

constexpr int kDeepest = 16;

Counters countersOf(const Json& owner) {
  Counters counters;
  const Json& exact = owner.at("counters");
  forEachCounter(counters, [&](const std::string& name, uint64_t& count) {
    count = exact.value(name, uint64_t{0});
  });
  const Json& estimates = owner.at("estimates");
  for (size_t level = 0; CacheCounts& counts : counters.estimated.caches) {
    const Json cache = estimates.at("caches").value(kCacheNames[level++], Json::object());
    counts = {cache.value("accesses", uint64_t{0}), cache.value("hits", uint64_t{0})};
  }
  counters.estimated.dramReadBytes = estimates.at("dram_read_bytes");
  counters.estimated.dramWriteBytes = estimates.at("dram_write_bytes");
  return counters;
}

ProfiledKernel kernelOf(const Json& json) {
  ProfiledKernel kernel{.name = json.at("name"),
                        .displayName = json.at("display_name"),
                        .target = json.at("target"),
                        .gpu = json.at("gpu"),
                        .lanes = json.at("lanes"),
                        .launches = json.at("launches"),
                        .counters = countersOf(json)};
  if (kernel.lanes != 32 && kernel.lanes != 64) fail("it is damaged: a wave has 32 or 64 lanes");
  for (const Json& line : json.at("lines"))
    kernel.lines.push_back({line.at("file"), line.at("line"), countersOf(line),
                            line.at("estimates").at("cost_share"), line.value("source_hash", "")});
  return kernel;
}

}  // namespace

Profile parseProfile(std::string_view json) try {
  // Instructions are most of a report, and are not needed.
  const auto keeps = [](int depth, Json::parse_event_t event, const Json& parsed) {
    return depth < kDeepest &&
           (event != Json::parse_event_t::key || depth != 3 || parsed != "instructions");
  };
  const Json report = Json::parse(json, keeps);
  if (!report.contains("launches")) fail("it is no report of 'lockstep profile --json'");
  if (report.at("version") != 1)
    fail("it is a report of version {}; upgrade lockstep", print(report.at("version")));
  Profile profile;
  for (const Json& kernel : report.at("kernels")) profile.kernels.push_back(kernelOf(kernel));
  for (const Json& launch : report.at("launches")) {
    profile.launches.push_back({.kernel = launch.at("kernel_index"),
                                .grid = launch.at("grid"),
                                .block = launch.at("block"),
                                .sharedBytes = launch.at("shared_bytes"),
                                .finished = launch.at("finished"),
                                .counters = countersOf(launch),
                                .count = launch.value("count", uint64_t{1})});
    if (profile.launches.back().kernel >= profile.kernels.size())
      fail("it is damaged: a launch has no kernel");
  }
  return profile;
} catch (const Json::exception& error) {
  fail("it is damaged, or no report of 'lockstep profile --json' in UTF-8: {}", error.what());
}

}  // namespace lockstep::report
