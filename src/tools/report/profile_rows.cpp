#include "tools/report/profile_rows.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/kernel_names.h"
#include "support/text.h"
#include "tools/report/wording.h"

namespace lockstep::report {
namespace {

constexpr double kSectorBytes = 32;

using Phrases = std::vector<std::string>;

/// Its source line, or else its place in the code.
std::string placeOf(const ProfiledKernel& kernel, const auto& item) {
  if (item.source.line != 0) return shortPlace(item.source);
  const ProfiledInstruction& instruction = kernel.instructions.at(item.instruction);
  constexpr uint32_t kNear = 8;
  for (uint32_t back = 1; back <= std::min(kNear, item.instruction); ++back) {
    const SourceLocation& earlier = kernel.instructions[item.instruction - back].source;
    if (earlier.line != 0) return "near " + shortPlace(earlier);
  }
  return kernel.target.starts_with("sm_") ? fmt::format("PTX line {}", instruction.position)
                                          : fmt::format("{:#x}", instruction.position);
}

std::string_view mnemonicOf(std::string_view text) {
  if (text.starts_with('@')) text.remove_prefix(text.find(' ') + 1);
  return text.substr(0, text.find(' '));
}

std::string extentOf(std::array<uint32_t, 3> extent) {
  std::string text = std::to_string(extent[0]);
  if (extent[1] != 1 || extent[2] != 1) text += fmt::format("x{}", extent[1]);
  return extent[2] != 1 ? fmt::format("{}x{}", text, extent[2]) : text;
}

std::string sizeOf(double bytes) {
  if (bytes < 1024) return fmt::format("{} bytes", bytes);
  for (const char* unit : {"KiB", "MiB", "GiB"}) {
    bytes /= 1024;
    if (bytes < 1024) return fmt::format("{:.1f} {}", bytes, unit);
  }
  return fmt::format("{:.1f} TiB", bytes / 1024);
}

std::string titleOf(const Profile& profile, uint32_t index) {
  const ProfiledLaunch* first = nullptr;
  bool alike = true;
  uint64_t unfinished = 0;
  for (const ProfiledLaunch& launch : profile.launches) {
    if (launch.kernel != index) continue;
    if (first == nullptr) first = &launch;
    alike = alike && launch.grid == first->grid && launch.block == first->block;
    unfinished += launch.finished ? 0 : 1;
  }
  const ProfiledKernel& kernel = profile.kernels[index];
  std::string facts = counted(kernel.launches, "launch", "launches");
  if (unfinished != 0) facts += fmt::format(" ({} cut short)", withCommas(unfinished));
  if (first != nullptr && alike) {
    facts += fmt::format(", grid {}, block {}", extentOf(first->grid), extentOf(first->block));
  }
  const size_t room = kProfileColumns - std::min<size_t>(facts.size() + 2, 80);
  return fmt::format("{}: {}", shortened(printable(abbreviate(kernel.displayName, room)), room),
                     facts);
}

std::string describeInstructions(const ProfiledKernel& kernel) {
  const Counters& counters = kernel.counters;
  std::string text = withCommas(counters.instructions);
  if (counters.scalarInstructions != 0) {
    text += fmt::format(": {} scalar, {} vector",
                        percentOf(counters.scalarInstructions, counters.instructions),
                        percentOf(counters.vectorInstructions, counters.instructions));
  }
  if (counters.vectorInstructions == 0) return text;
  return fmt::format("{} with {:.1f} of {} lanes active", text,
                     1.0 * counters.activeLanes / counters.vectorInstructions, kernel.lanes);
}

std::string describeMix(const Counters& counters) {
  const InstructionMix& mix = counters.mix;
  std::vector<std::pair<uint64_t, std::string>> kinds{
      {mix.integer, "integer"}, {mix.floating, "float"}, {mix.special, "special"},
      {mix.matrix, "matrix"},   {mix.memory, "memory"},  {mix.crossLane, "cross-lane"},
      {mix.control, "control"}, {mix.wait, "wait"}};
  std::ranges::sort(kinds, std::greater());
  constexpr size_t kMostKinds = 6;
  Phrases phrases;
  for (const auto& [count, name] : std::span(kinds).first(kMostKinds)) {
    if (count != 0) phrases.push_back(percentOf(count, counters.instructions) + " " + name);
  }
  return join(phrases, ", ");
}

std::string describeBranches(const Counters& counters) {
  if (counters.branches == 0) return {};
  std::string text = fmt::format("{}, of which {} divergent", withCommas(counters.branches),
                                 withCommas(counters.divergentBranches));
  if (counters.waterfallLoops == 0) return text;
  return fmt::format("{}; {} in {}", text, counted(counters.waterfallTrips, "trip"),
                     counted(counters.waterfallLoops, "waterfall loop"));
}

std::string describeGlobal(const GlobalCounts& counts) {
  if (counts.requests == 0) return {};
  return fmt::format("{}, {} ({:.1f} each), {} of their bytes used",
                     counted(counts.requests, "request"), counted(counts.sectors, "sector"),
                     1.0 * counts.sectors / counts.requests,
                     percentOf(counts.bytes, kSectorBytes * counts.sectors));
}

std::string describeLocal(const Counters& counters) {
  if (counters.localLoad.requests + counters.localStore.requests == 0) return {};
  return fmt::format("{}, {}, {}", counted(counters.localLoad.requests, "load"),
                     counted(counters.localStore.requests, "store"),
                     counted(counters.localLoad.sectors + counters.localStore.sectors, "sector"));
}

std::string describeShared(const SharedCounts& counts, uint64_t broadcasts = 0) {
  if (counts.requests == 0) return {};
  return fmt::format("{}, {}{}", counted(counts.requests, "request"),
                     counted(counts.bankConflicts, "bank conflict"),
                     broadcasts == 0 ? "" : ", " + counted(broadcasts, "broadcast"));
}

std::string describeAtomics(const Counters& counters) {
  const uint64_t global = counters.globalAtomic.requests;
  const uint64_t shared = counters.sharedAtomic.requests;
  if (global + shared == 0) return {};
  return fmt::format("{} global, {} shared with {}; {}", withCommas(global), withCommas(shared),
                     counted(counters.sharedAtomic.bankConflicts, "bank conflict"),
                     counted(counters.atomicCollisions, "collision"));
}

std::string describeApproximations(const ProfiledKernel& kernel) {
  Phrases phrases;
  for (const ProfiledInstruction& each : kernel.instructions) {
    if (each.errorBound.empty() || each.counters.instructions == 0) continue;
    const std::string name = replaceAll(replaceAll(mnemonicOf(each.text), "_e32", ""), "_e64", "");
    std::string phrase = fmt::format("{} ({})", name, each.errorBound);
    if (std::ranges::count(phrases, phrase) == 0) phrases.push_back(std::move(phrase));
  }
  return join(phrases, ", ");
}

std::string describeCaches(const Counters& counters) {
  constexpr std::array kNames{"instruction", "scalar", "L0", "L1", "L2", "Infinity Cache"};
  Phrases phrases;
  for (size_t level = 0; const CacheCounts& counts : counters.estimated.caches) {
    const char* name = kNames[level++];
    if (counts.accesses == 0) continue;
    phrases.push_back(fmt::format("{} {}", name, percentOf(counts.hits, counts.accesses)));
  }
  return join(phrases, ", ");
}

std::string describeRoofline(const ProfiledKernel& kernel) {
  const Roofline& roofline = kernel.estimatedRoofline;
  const MemoryEstimates& memory = kernel.counters.estimated;
  const uint64_t bytes = memory.dramReadBytes + memory.dramWriteBytes;
  if (bytes == 0) return {};
  if (roofline.attainableGigaflops == 0) return sizeOf(bytes) + " of DRAM traffic, and no flops";
  const double intensity = roofline.flopsPerByte;
  return fmt::format("{:.{}f} flops per byte of {}; {}-bound, {} of at most {} GFLOP/s", intensity,
                     intensity < 10 ? 2 : 0, sizeOf(bytes),
                     roofline.memoryBound ? "memory" : "compute",
                     withCommas(std::ceil(roofline.achievedGigaflops)),
                     withCommas(std::ceil(roofline.attainableGigaflops)));
}

}  // namespace

std::string percentOf(double part, double whole) {
  if (part <= 0) return "0%";
  const double percent = 100 * part / whole;
  if (percent < 0.5) return "<1%";
  return percent >= 99.5 && part < whole ? ">99%" : fmt::format("{}%", std::lround(percent));
}

std::string durationOf(double microseconds) {
  const char* unit = "us";
  for (const char* larger : {"ms", "s"}) {
    if (microseconds < 999.5) break;
    microseconds /= 1000;
    unit = larger;
  }
  return fmt::format("{:.{}f} {}", microseconds,
                     microseconds < 0.9995  ? 3
                     : microseconds < 9.995 ? 2
                     : microseconds < 99.95 ? 1
                                            : 0,
                     unit);
}

std::string shareOfBytesUsed(const Counters& counters) {
  const uint64_t sectors = counters.globalLoad.sectors + counters.globalStore.sectors;
  if (sectors == 0) return "-";
  return percentOf(counters.globalLoad.bytes + counters.globalStore.bytes, kSectorBytes * sectors);
}

uint64_t bankConflictsOf(const Counters& counters) {
  return counters.sharedLoad.bankConflicts + counters.sharedStore.bankConflicts +
         counters.sharedAtomic.bankConflicts;
}

std::string placeOf(const ProfiledLine& line) {
  return line.line == 0 ? "(no line)" : shortPlace({line.file, line.line});
}

std::string headlineOf(const Profile& profile) {
  if (profile.kernels.empty()) return "lockstep: no kernel ran, so there is no profile";
  const ProfiledKernel& kernel = profile.kernels.front();
  return fmt::format("Profile for {}. Counts are exact; ~ marks estimates from a model of the {}.",
                     kernel.target, kernel.gpu);
}

std::vector<std::string> countRows(const Profile& profile, uint32_t index) {
  const ProfiledKernel& kernel = profile.kernels[index];
  const Counters& counters = kernel.counters;
  const std::pair<const char*, std::string> facts[] = {
      {" instructions", describeInstructions(kernel)},
      {" mix", describeMix(counters)},
      {" branches", describeBranches(counters)},
      {" global loads", describeGlobal(counters.globalLoad)},
      {" global stores", describeGlobal(counters.globalStore)},
      {" local memory", describeLocal(counters)},
      {" shared loads", describeShared(counters.sharedLoad, counters.sharedBroadcasts)},
      {" shared stores", describeShared(counters.sharedStore)},
      {" atomics", describeAtomics(counters)},
      {" approximate", describeApproximations(kernel)},
      {"~read hits", describeCaches(counters)},
      {"~roofline", describeRoofline(kernel)},
      {"~time", fmt::format("{}, limited by {}", durationOf(kernel.estimatedTime.microseconds),
                            kernel.estimatedTime.limit)},
  };
  std::vector<std::string> rows{titleOf(profile, index)};
  for (const auto& [label, text] : facts) {
    if (!text.empty()) rows.push_back(fmt::format(" {:15} {}", label, text));
  }
  return rows;
}

std::string floatEventRow(const ProfiledKernel& kernel, const FloatEvent& event) {
  return fmt::format("{}: first {} of {}, from {}; block {}, thread {}", placeOf(kernel, event),
                     event.kind == "nan" ? "NaN" : event.kind, counted(event.threads, "thread"),
                     mnemonicOf(kernel.instructions.at(event.instruction).text),
                     coordinates(event.block), coordinates(event.thread));
}

std::string adviceRow(const ProfiledKernel& kernel, const Advice& advice, double share) {
  std::string row =
      fmt::format("{:>6}  {}: {}", percentOf(share, 1), placeOf(kernel, advice), advice.text);
  const size_t remedy = row.rfind("; ");
  if (row.size() <= kProfileColumns || remedy == std::string::npos) return row;
  return fmt::format("{}\n        {}", row.substr(0, remedy + 1), row.substr(remedy + 2));
}

std::string fitted(std::string_view row) {
  std::string text;
  for (const std::string_view line : split(row, '\n')) {
    text += shortened(printable(std::string(line)), kProfileColumns);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace lockstep::report
