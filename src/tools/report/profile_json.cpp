#include <fmt/core.h>

#include "tools/report/json.h"
#include "tools/report/profile.h"

namespace lockstep::report {
namespace {

enum class Zeros : uint8_t { Shown, LeftOut };

constexpr std::array kCacheNames{"instruction", "scalar", "l0", "l1", "l2", "infinity"};
constexpr std::array kSampleKinds{"global", "shared", "branch"};

template <class Visit>
void forEachCounter(const Counters& counters, Visit visit) {
  visit("instructions", counters.instructions);
  visit("scalar_instructions", counters.scalarInstructions);
  visit("vector_instructions", counters.vectorInstructions);
  visit("active_lanes", counters.activeLanes);
  visit("integer_instructions", counters.mix.integer);
  visit("float_instructions", counters.mix.floating);
  visit("special_instructions", counters.mix.special);
  visit("matrix_instructions", counters.mix.matrix);
  visit("memory_instructions", counters.mix.memory);
  visit("cross_lane_instructions", counters.mix.crossLane);
  visit("control_instructions", counters.mix.control);
  visit("wait_instructions", counters.mix.wait);
  visit("branches", counters.branches);
  visit("divergent_branches", counters.divergentBranches);
  visit("idle_lanes", counters.idleLanes);
  visit("waterfall_loops", counters.waterfallLoops);
  visit("waterfall_trips", counters.waterfallTrips);
  const auto visitGlobal = [&](const std::string& name, const GlobalCounts& counts) {
    visit(name + "_requests", counts.requests);
    visit(name + "_sectors", counts.sectors);
    visit(name + "_bytes", counts.bytes);
  };
  visitGlobal("global_load", counters.globalLoad);
  visitGlobal("global_store", counters.globalStore);
  visitGlobal("global_atomic", counters.globalAtomic);
  visitGlobal("local_load", counters.localLoad);
  visitGlobal("local_store", counters.localStore);
  const auto visitShared = [&](const std::string& name, const SharedCounts& counts) {
    visit(name + "_requests", counts.requests);
    visit(name + "_passes", counts.passes);
    visit(name + "_bank_conflicts", counts.bankConflicts);
  };
  visitShared("shared_load", counters.sharedLoad);
  visitShared("shared_store", counters.sharedStore);
  visitShared("shared_atomic", counters.sharedAtomic);
  visit("shared_broadcasts", counters.sharedBroadcasts);
  visit("atomic_collisions", counters.atomicCollisions);
  visit("constant_load_requests", counters.constantLoadRequests);
  visit("half_flops", counters.halfFlops);
  visit("single_flops", counters.singleFlops);
  visit("double_flops", counters.doubleFlops);
  visit("matrix_flops", counters.matrixFlops);
}

/// Gives the estimates, for the caller to add to.
Json& addCounters(Json& json, const Counters& counters, Zeros zeros) {
  Json::object_t exact;
  forEachCounter(counters, [&](std::string name, uint64_t count) {
    if (count != 0 || zeros == Zeros::Shown) exact.emplace_back(std::move(name), count);
  });
  json["counters"] = std::move(exact);
  Json caches = Json::object();
  for (size_t level = 0; const CacheCounts& counts : counters.estimated.caches) {
    const char* name = kCacheNames[level++];
    if (counts.accesses != 0) caches[name] = {{"accesses", counts.accesses}, {"hits", counts.hits}};
  }
  return json["estimates"] = {{"caches", std::move(caches)},
                              {"dram_read_bytes", counters.estimated.dramReadBytes},
                              {"dram_write_bytes", counters.estimated.dramWriteBytes}};
}

void addPlace(Json& json, const SourceLocation& place) {
  json["file"] = place.file;
  json["line"] = place.line;
  json["column"] = place.column;
}

Json describe(const Roofline& roofline) {
  return {{"flops_per_byte", roofline.flopsPerByte},
          {"peak_gigaflops", roofline.peakGigaflops},
          {"peak_gigabytes_per_second", roofline.peakGigabytesPerSecond},
          {"attainable_gigaflops", roofline.attainableGigaflops},
          {"memory_bound", roofline.memoryBound}};
}

Json describe(const ProfiledLine& line) {
  Json json{{"file", line.file}, {"line", line.line}};
  addCounters(json, line.counters, Zeros::LeftOut)["cost_share"] = line.estimatedCostShare;
  return json;
}

/// Lane masks are text, since many readers hold numbers as doubles.
Json describe(const WaveSample& sample) {
  Json json{{"kind", kSampleKinds[static_cast<size_t>(sample.kind)]},
            {"block_index", sample.blockIndex},
            {"wave", sample.wave},
            {"active_mask", fmt::format("{:#x}", sample.activeMask)}};
  if (sample.kind == WaveSample::Kind::Branch) {
    json["taken_mask"] = fmt::format("{:#x}", sample.takenMask);
    return json;
  }
  json["bytes_per_lane"] = sample.bytesPerLane;
  if (sample.kind == WaveSample::Kind::Shared) json["lanes_per_group"] = sample.lanesPerGroup;
  json["cost"] = sample.cost;
  Json& offsets = json["offsets"] = Json::array();
  for (unsigned lane = 0; const uint64_t offset : sample.offsets) {
    const bool active = (sample.activeMask >> lane++ & 1) != 0;
    offsets.push_back(active ? Json(static_cast<int64_t>(offset)) : Json());
  }
  return json;
}

Json describe(const ProfiledInstruction& instruction) {
  Json json{{"position", instruction.position}, {"text", instruction.text}};
  addPlace(json, instruction.source);
  addCounters(json, instruction.counters, Zeros::LeftOut)["cost_share"] =
      instruction.estimatedCostShare;
  if (!instruction.errorBound.empty()) json["error_bound"] = instruction.errorBound;
  if (instruction.sample) json["sample"] = describe(*instruction.sample);
  return json;
}

Json describe(const FloatEvent& event) {
  Json json{{"kind", event.kind},       {"instruction", event.instruction},
            {"threads", event.threads}, {"launch", event.launch},
            {"block", event.block},     {"thread", event.thread}};
  addPlace(json, event.source);
  return json;
}

Json describe(const Advice& advice) {
  Json json{{"kind", advice.kind},
            {"text", advice.text},
            {"instruction", advice.instruction},
            {"estimated_cost_share", advice.estimatedCostShare}};
  addPlace(json, advice.source);
  return json;
}

/// A long run has many launches, so lists are printed an item at a time, each on its line.
template <class Item, class Print>
std::string printList(const std::vector<Item>& items, std::string_view indent, Print printItem) {
  std::string text = "[";
  for (const Item& item : items) {
    text.append(&item == items.data() ? "\n" : ",\n").append(indent).append(printItem(item));
  }
  return text += "]";
}

template <class Item>
void addList(std::string& object, std::string_view key, const std::vector<Item>& items) {
  object.pop_back();
  object +=
      fmt::format(",\n   \"{}\":{}}}", key,
                  printList(items, "    ", [](const Item& it) { return print(describe(it)); }));
}

std::string printLaunch(const ProfiledLaunch& launch, const ProfiledKernel& kernel) {
  Json json{
      {"kernel", kernel.name}, {"kernel_index", launch.kernel},      {"grid", launch.grid},
      {"block", launch.block}, {"shared_bytes", launch.sharedBytes}, {"finished", launch.finished},
      {"count", launch.count}};
  addCounters(json, launch.counters, Zeros::Shown)["roofline"] = describe(launch.estimatedRoofline);
  std::string text = print(json);
  addList(text, "lines", launch.lines);
  return text;
}

std::string printKernel(const ProfiledKernel& kernel) {
  Json json{{"name", kernel.name},     {"display_name", kernel.displayName},
            {"target", kernel.target}, {"gpu", kernel.gpu},
            {"lanes", kernel.lanes},   {"launches", kernel.launches}};
  Json& estimates = addCounters(json, kernel.counters, Zeros::Shown);
  estimates["cost_share"] = kernel.estimatedCostShare;
  estimates["roofline"] = describe(kernel.estimatedRoofline);
  std::string text = print(json);
  addList(text, "advice", kernel.advice);
  addList(text, "float_events", kernel.floatEvents);
  addList(text, "lines", kernel.lines);
  addList(text, "instructions", kernel.instructions);
  return text;
}

}  // namespace

std::string toJson(const Profile& profile) {
  const auto printWithKernel = [&](const ProfiledLaunch& launch) {
    return printLaunch(launch, profile.kernels.at(launch.kernel));
  };
  return "{\"version\":1,\n \"launches\":" + printList(profile.launches, "  ", printWithKernel) +
         ",\n \"kernels\":" + printList(profile.kernels, "  ", printKernel) + "}\n";
}

}  // namespace lockstep::report
