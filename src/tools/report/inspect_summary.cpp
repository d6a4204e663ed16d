#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "support/kernel_names.h"
#include "support/text.h"
#include "tools/report/inspect.h"
#include "tools/report/wording.h"

namespace lockstep::report {
namespace {

using Phrases = std::vector<std::string>;

std::string row(std::string_view label, std::string_view text) {
  return text.empty() ? "" : fmt::format("  {:11}{}\n", label, text);
}

class Paragraph {
 public:
  Paragraph(const Inspection& inspection, const InspectedKernel& kernel)
      : inspection_(inspection), kernel_(kernel), rdna3_(isRdna3(inspection)) {}

  std::string text() const {
    return title() + row("registers", registers()) + row("", pressure()) + row("memory", memory()) +
           occupancy() + row("branches", branches()) + row("code", size()) + row("", features()) +
           estimates();
  }

 private:
  /// The optimiser leaves some instructions without a line; those take the one before.
  std::string placeOf(const InspectedInstruction& instruction) const {
    const std::span upTo(kernel_.instructions.data(), &instruction + 1);
    for (const InspectedInstruction& each : upTo | std::views::reverse) {
      if (each.source.line != 0) return shortPlace(each.source);
    }
    return rdna3_ ? fmt::format("{:#x}", instruction.position)
                  : fmt::format("line {}", instruction.position);
  }

  std::string title() const {
    const Occupancy& own = kernel_.occupancy.front();
    return fmt::format(
        "{} on {}{}\n", shortened(printable(abbreviate(kernel_.displayName, 66)), 66),
        inspection_.target, rdna3_ ? fmt::format(", wave{}, {} mode", own.lanes, own.mode) : "");
  }

  std::string registers() const {
    if (!kernel_.registers) return "unknown: " + printable(kernel_.whyNoRegisters);
    Phrases spills;
    if (kernel_.spilledRegisters != 0) spills.push_back(counted(kernel_.spilledRegisters, "VGPR"));
    if (kernel_.spilledScalarRegisters != 0)
      spills.push_back(counted(kernel_.spilledScalarRegisters, "SGPR"));
    if (kernel_.spillStoreBytes + kernel_.spillLoadBytes != 0) {
      spills.push_back(fmt::format("{} of stores and {} of loads",
                                   counted(kernel_.spillStoreBytes, "byte"),
                                   withCommas(kernel_.spillLoadBytes)));
    }
    const std::string used = rdna3_ ? counted(*kernel_.registers, "VGPR") + ", " +
                                          counted(kernel_.scalarRegisters, "SGPR")
                                    : fmt::format("{} per thread, by ptxas", *kernel_.registers);
    return used + (spills.empty() ? "; no spills" : "; spills " + join(spills, " and "));
  }

  std::string pressure() const {
    const auto peak =
        std::ranges::max_element(kernel_.instructions, {}, &InspectedInstruction::liveVector);
    if (peak == kernel_.instructions.end() || peak->liveVector == 0) return {};
    return fmt::format("at most {} live, at {}",
                       counted(peak->liveVector, rdna3_ ? "VGPR" : "32-bit virtual register"),
                       placeOf(*peak));
  }

  std::string memory() const {
    const std::string dynamic =
        kernel_.dynamicSharedBytes == 0
            ? ""
            : fmt::format(" + {} dynamic", withCommas(kernel_.dynamicSharedBytes));
    return fmt::format("{}{} shared bytes per block, {} {} bytes per thread{}",
                       withCommas(kernel_.sharedBytes), dynamic, withCommas(kernel_.scratchBytes),
                       rdna3_ ? "scratch" : "local",
                       kernel_.dynamicStack ? " and a dynamic stack" : "");
  }

  std::string occupancy() const {
    const Occupancy& own = kernel_.occupancy.front();
    std::string text =
        row("occupancy",
            fmt::format("{}{} of {} per {} in blocks of {}{}", kernel_.registers ? "" : "at most ",
                        own.waves, counted(own.maxWaves, rdna3_ ? "wave" : "warp"),
                        rdna3_ ? "SIMD" : "SM", counted(own.blockThreads, "thread"),
                        own.limit.empty() ? "" : ", limited by " + own.limit));
    if (own.blocks == 0) {
      text += row("", "such a block does not fit, so its launch would fail");
    } else if (own.wholeBlockWaves < own.waves) {
      text += row("", fmt::format("that is llc's figure; whole blocks, {} per {}, make only {}",
                                  own.blocks, own.mode, own.wholeBlockWaves));
    }
    Phrases others;
    for (const Occupancy& other : std::span(kernel_.occupancy).subspan(1)) {
      others.push_back(
          fmt::format("{} as wave{} in {} mode", other.waves, other.lanes, other.mode));
    }
    return text + row("", own.nextStep) + row("", join(others, ", "));
  }

  std::vector<const InspectedInstruction*> noted(std::string_view kind) const {
    std::vector<const InspectedInstruction*> found;
    for (const InspectedInstruction& each : kernel_.instructions) {
      if (std::ranges::count(each.notes, kind, &InspectionNote::kind) != 0) found.push_back(&each);
    }
    return found;
  }

  std::string placesOf(std::string_view kind) const {
    constexpr size_t kMostNamed = 2;
    Phrases places;
    for (const InspectedInstruction* each : noted(kind)) {
      const std::string place = placeOf(*each);
      if (std::ranges::count(places, place) != 0) continue;
      places.push_back(places.size() < kMostNamed ? place : "...");
      if (places.size() > kMostNamed) break;
    }
    return places.empty() ? "" : " (" + join(places, ", ") + ")";
  }

  std::string branches() const {
    const size_t waterfalls = noted("waterfall").size();
    return fmt::format("{} uniform, {} divergent{}{}", noted("uniform").size(),
                       noted("divergent").size(), placesOf("divergent"),
                       waterfalls == 0
                           ? ""
                           : ", " + counted(waterfalls, "waterfall loop") + placesOf("waterfall"));
  }

  std::string size() const {
    return fmt::format("{} in {}{}", counted(kernel_.instructions.size(), "instruction"),
                       counted(kernel_.basicBlocks.size(), "basic block"), rdna3_ ? padding() : "");
  }

  std::string padding() const {
    constexpr uint32_t kRequired = 256;
    const uint32_t bytes = inspection_.codeEndBytes;
    if (bytes >= kRequired) return fmt::format("; {} bytes of s_code_end pad the module", bytes);
    return fmt::format("; {} bytes of s_code_end, where prefetch needs {}", bytes, kRequired);
  }

  std::string features() const {
    Phrases found;
    const auto add = [&](const char* kind, const char* noun, const char* plural = "") {
      if (const size_t count = noted(kind).size(); count != 0)
        found.push_back(counted(count, noun, plural));
    };
    add("wait", "wait");
    add("clause", "clause");
    add("merged", "merged access", "merged accesses");
    add("vopd", "VOPD pair");
    add("bank", "same-bank read");
    return join(found, ", ");
  }

  std::string estimates() const {
    if (!rdna3_ || kernel_.instructions.empty()) return {};
    uint64_t issue = 0;
    uint64_t stalls = 0;
    for (const InspectedBlock& block : kernel_.basicBlocks) {
      issue += block.estimatedIssueCycles;
      stalls += block.estimatedStallCycles;
    }
    const auto longest = std::ranges::max_element(kernel_.instructions, {},
                                                  &InspectedInstruction::estimatedStallCycles);
    return row("estimated",
               fmt::format(
                   "{} issue and {} stall cycles for a lone wave to run each basic block once",
                   withCommas(issue), withCommas(stalls))) +
           row("", stalls == 0 ? ""
                               : fmt::format("the longest stall is {}, at {}",
                                             counted(longest->estimatedStallCycles, "cycle"),
                                             placeOf(*longest)));
  }

  const Inspection& inspection_;
  const InspectedKernel& kernel_;
  bool rdna3_;
};

/// The kernels with the lowest occupancy are the ones that must not fall off the screen.
std::string table(const Inspection& inspection) {
  constexpr size_t kMostRows = 18;
  constexpr std::string_view kRow = "{:34} {:>5} {:>6} {:>7} {:>7} {:>6} {:>6}  {}";
  const bool rdna3 = isRdna3(inspection);
  std::vector<const InspectedKernel*> kernels;
  kernels.reserve(inspection.kernels.size());
  for (const InspectedKernel& kernel : inspection.kernels) kernels.push_back(&kernel);
  std::ranges::sort(
      kernels, {}, [](const auto* each) { return std::pair(each->occupancy.front().waves, each); });
  std::string text =
      fmt::format(kRow, counted(kernels.size(), "kernel") + " on " + inspection.target,
                  rdna3 ? "VGPRs" : "regs", "spills", "shared", rdna3 ? "scratch" : "local",
                  "block", rdna3 ? "waves" : "warps", "limited by\n");
  for (const InspectedKernel* kernel :
       std::span(kernels).first(std::min(kernels.size(), kMostRows))) {
    const Occupancy& own = kernel->occupancy.front();
    text += trim(fmt::format(kRow, shortened(printable(abbreviate(kernel->displayName, 34)), 34),
                             kernel->registers ? std::to_string(*kernel->registers) : "?",
                             !kernel->registers ? "?"
                                                : std::to_string(kernel->spilledRegisters +
                                                                 kernel->spilledScalarRegisters +
                                                                 kernel->spillStoreBytes / 4),
                             withCommas(kernel->sharedBytes + uint64_t{kernel->dynamicSharedBytes}),
                             withCommas(kernel->scratchBytes), own.blockThreads,
                             fmt::format("{}/{}", own.waves, own.maxWaves), own.limit));
    text += '\n';
  }
  if (kernels.size() > kMostRows)
    text += fmt::format("and {} more, which --json lists\n", kernels.size() - kMostRows);
  if (!kernels.front()->registers) {
    text += fmt::format("Registers are unknown, so warps are upper bounds: {}\n",
                        printable(kernels.front()->whyNoRegisters));
  }
  return text;
}

}  // namespace

std::string describeKernel(const Inspection& inspection, const InspectedKernel& kernel) {
  return Paragraph(inspection, kernel).text();
}

std::string toText(const Inspection& inspection) {
  constexpr size_t kMostParagraphs = 2;
  if (inspection.kernels.size() > kMostParagraphs) {
    return table(inspection) +
           "\n--kernel NAME says more of one kernel, and --code lists its annotated code.\n";
  }
  std::string text;
  for (const InspectedKernel& kernel : inspection.kernels)
    text += describeKernel(inspection, kernel) + "\n";
  return text + "--code lists the annotated code, and --html FILE draws it.\n";
}

}  // namespace lockstep::report
