#include <fmt/core.h>

#include "tools/report/counter_names.h"
#include "tools/report/json.h"
#include "tools/report/profile.h"

namespace lockstep::report {
namespace {

enum class Zeros : uint8_t { Shown, LeftOut };

constexpr std::array kSampleKinds{"global", "shared", "branch"};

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
          {"memory_bound", roofline.memoryBound},
          {"achieved_gigaflops", roofline.achievedGigaflops}};
}

void addTiming(Json& estimates, const auto& timed) {
  estimates["microseconds"] = timed.estimatedTime.microseconds;
  estimates["limit"] = timed.estimatedTime.limit;
  estimates["roofline"] = describe(timed.estimatedRoofline);
}

Json describe(const ProfiledLine& line) {
  Json json{{"file", line.file}, {"line", line.line}};
  if (!line.sourceHash.empty()) json["source_hash"] = line.sourceHash;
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
  addTiming(addCounters(json, launch.counters, Zeros::Shown), launch);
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
  addTiming(estimates, kernel);
  std::string text = print(json);
  addList(text, "advice", kernel.advice);
  addList(text, "float_events", kernel.floatEvents);
  addList(text, "lines", kernel.lines);
  addList(text, "instructions", kernel.instructions);
  return text;
}

}  // namespace

std::string toJson(const Profile& profile, const std::string& comparison) {
  const auto printWithKernel = [&](const ProfiledLaunch& launch) {
    return printLaunch(launch, profile.kernels.at(launch.kernel));
  };
  return "{\"version\":1,\n \"launches\":" + printList(profile.launches, "  ", printWithKernel) +
         ",\n \"kernels\":" + printList(profile.kernels, "  ", printKernel) +
         (comparison.empty() ? "" : ",\n \"comparison\":" + comparison) + "}\n";
}

}  // namespace lockstep::report
