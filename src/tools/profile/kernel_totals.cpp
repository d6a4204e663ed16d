#include "tools/profile/kernel_totals.h"

#include <algorithm>

#include "support/bits.h"
#include "tools/profile/advice.h"
#include "tools/profile/counters.h"

namespace lockstep::profile {
namespace {

constexpr uint64_t kListedLaunches = 1000;
constexpr uint64_t kListedLaunchesOfKernel = 64;

// In the order of ir::Cost's enumerations.
constexpr std::array kKinds{&InstructionMix::integer, &InstructionMix::floating,
                            &InstructionMix::special, &InstructionMix::matrix,
                            &InstructionMix::memory,  &InstructionMix::crossLane,
                            &InstructionMix::control, &InstructionMix::wait};
constexpr std::array kFlops{&Counters::halfFlops, &Counters::singleFlops, &Counters::doubleFlops,
                            &Counters::matrixFlops};

}  // namespace

KernelTotals::KernelTotals(KernelRecord record, uint32_t index)
    : gpu_(typicalHardware(requireTarget(record.target))),
      costs_(gpu_, record.lanes),
      stretches_(std::move(record.stretches)),
      kernel_{.name = std::move(record.name),
              .displayName = std::move(record.displayName),
              .target = record.target,
              .gpu = std::string(gpu_.name),
              .lanes = record.lanes},
      sums_(record.instructions.size()),
      index_(index),
      latest_(record.instructions.size()) {
  instructions_ = std::move(record.instructions);
  for (const KernelRecord::Instruction& each : instructions_) {
    kernel_.instructions.push_back({.position = each.position,
                                    .text = each.text,
                                    .source = each.source,
                                    .errorBound = each.errorBound});
  }
}

void KernelTotals::addLaunch(const LaunchRecord& record, const std::vector<uint64_t>& counts,
                             std::vector<ProfiledLaunch>& launches) {
  if (laterLaunches_) {
    ProfiledLaunch& sum = launches[*laterLaunches_];
    ++sum.count;
    if (sum.grid != record.grid) sum.grid = {};
    if (sum.block != record.block) sum.block = {};
    if (sum.sharedBytes != record.sharedBytes) sum.sharedBytes = 0;
    sum.finished &= record.finished;
    return count(record, counts, *laterLaunches_);
  }
  if (launches.size() >= kListedLaunches && kernel_.launches >= kListedLaunchesOfKernel) {
    settle();
    listedSums_ = sums_;
    laterLaunches_ = launches.size();
  }
  count(record, counts, launches.size());
  launches.push_back({index_, record.grid, record.block, record.sharedBytes, record.finished,
                      latestTotal_, costs_.roofline(latestTotal_), linesOf(latest_)});
}

void KernelTotals::count(const LaunchRecord& record, const std::vector<uint64_t>& counts,
                         uint64_t entry) {
  ++kernel_.launches;
  if (counts != latestCounts_) {
    settle();
    expand(counts);
  }
  ++repeats_;
  for (const auto& [instruction, sample] : record.samples) {
    std::optional<WaveSample>& kept = kernel_.instructions.at(instruction).sample;
    if (!kept || sample.cost > kept->cost) kept = sample;
  }
  for (const FloatEvent& event : record.floatEvents) addFloatEvent(event, entry);

  const uint64_t threads = uint64_t{record.block[0]} * record.block[1] * record.block[2];
  const double slots = latestTotal_.vectorInstructions * kernel_.lanes;
  missingLanes_ += std::min(slots * (1 - 1.0 * threads / alignUp(threads, kernel_.lanes)),
                            slots - latestTotal_.activeLanes);
}

void KernelTotals::expand(const std::vector<uint64_t>& counts) {
  std::ranges::fill(latest_, Counters{});
  for (size_t at = 2 * stretches_.size(); at < counts.size(); at += 3) {
    Counters& counters = latest_.at(counts[at]);
    auto words = std::bit_cast<WordsOf<Counters>>(counters);
    words.at(counts.at(at + 1)) += counts.at(at + 2);
    counters = std::bit_cast<Counters>(words);
  }
  for (size_t index = 0; index < stretches_.size(); ++index) {
    for (const uint32_t instruction : stretches_[index]) {
      countRuns(instruction, counts.at(2 * index), counts.at(2 * index + 1));
    }
  }
  latestTotal_ = {};
  for (Counters& counters : latest_) {
    if (gpu_.caches.instruction.bytes != 0) {
      // The records hold only the misses.
      CacheCounts& fetches = counters.estimated.caches[kInstructionCache];
      fetches = {counters.instructions, counters.instructions - fetches.accesses};
    }
    add(latestTotal_, counters);
  }
  latestCounts_ = counts;
}

void KernelTotals::countRuns(uint32_t instruction, uint64_t runs, uint64_t lanes) {
  const ir::Cost& cost = instructions_.at(instruction).cost;
  Counters& counters = latest_[instruction];
  counters.instructions += runs;
  (cost.scalar ? counters.scalarInstructions : counters.vectorInstructions) += runs;
  if (!cost.scalar) counters.activeLanes += lanes;
  counters.mix.*kKinds.at(static_cast<size_t>(cost.kind)) += runs;
  if (cost.branch != ir::Cost::Branch::None) counters.branches += runs;
  if (cost.constantLoad) counters.constantLoadRequests += runs;
  counters.*kFlops.at(static_cast<size_t>(cost.precision)) +=
      cost.flops * (cost.precision == ir::Cost::Precision::Matrix ? runs : lanes);
}

void KernelTotals::settle() {
  for (size_t index = 0; index < sums_.size(); ++index) add(sums_[index], latest_[index], repeats_);
  add(kernel_.counters, latestTotal_, repeats_);
  repeats_ = 0;
}

std::vector<ProfiledLine> KernelTotals::linesOf(const std::vector<Counters>& byInstruction) const {
  std::map<std::pair<std::string_view, unsigned>, Counters> byLine;
  double total = 0;
  for (size_t index = 0; index < byInstruction.size(); ++index) {
    if (byInstruction[index].instructions == 0) continue;
    const SourceLocation& source = instructions_[index].source;
    add(byLine[{source.file, source.line}], byInstruction[index]);
    total += costs_.total(byInstruction[index]);
  }
  std::vector<ProfiledLine> lines;
  lines.reserve(byLine.size());
  for (const auto& [place, counters] : byLine) {
    lines.push_back(
        {std::string(place.first), place.second, counters, costs_.total(counters) / total});
  }
  return lines;
}

void KernelTotals::addFloatEvent(FloatEvent event, uint64_t launch) {
  const auto known = std::ranges::find_if(kernel_.floatEvents, [&](const FloatEvent& other) {
    return other.instruction == event.instruction && other.kind == event.kind;
  });
  if (known != kernel_.floatEvents.end()) {
    known->threads += event.threads;
    return;
  }
  event.launch = launch;
  kernel_.floatEvents.push_back(std::move(event));
}

ProfiledKernel KernelTotals::finish(std::vector<ProfiledLaunch>& launches) && {
  settle();
  if (laterLaunches_) {
    ProfiledLaunch& sum = launches[*laterLaunches_];
    std::vector<Counters> later = sums_;
    sum.counters = {};
    for (size_t index = 0; index < later.size(); ++index) {
      add(later[index], listedSums_[index], -1);
      add(sum.counters, later[index]);
    }
    sum.estimatedRoofline = costs_.roofline(sum.counters);
    sum.lines = linesOf(later);
  }
  const double total = costs_.total(kernel_.counters);
  for (size_t index = 0; index < sums_.size() && total != 0; ++index) {
    kernel_.instructions[index].counters = sums_[index];
    kernel_.instructions[index].estimatedCostShare = costs_.total(sums_[index]) / total;
  }
  kernel_.estimatedCostShare = total;
  kernel_.estimatedRoofline = costs_.roofline(kernel_.counters);
  kernel_.lines = linesOf(sums_);
  kernel_.advice = advise(kernel_, costs_, missingLanes_);
  return std::move(kernel_);
}

}  // namespace lockstep::profile
