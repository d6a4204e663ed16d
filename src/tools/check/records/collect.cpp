#include "tools/check/records/collect.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "support/error.h"
#include "support/library_files.h"
#include "support/process.h"
#include "support/text.h"

namespace lockstep::check {
namespace {

std::optional<std::filesystem::path> findSymbolizer() {
  const std::optional<std::filesystem::path> versioned = findProgram("llvm-symbolizer-22");
  return versioned ? versioned : findProgram("llvm-symbolizer");
}

/// Turns the stacks of host code into the user's lines, where it has debugging information.
class HostLines {
 public:
  void resolve(FindingPlace& place, std::span<const HostFrame> stack) {
    for (const HostFrame& frame : stack) {
      const auto [entry, isNew] = lines_.try_emplace({frame.object, frame.offset});
      if (isNew) entry->second = lookUp(frame);
      if (entry->second.line == 0) continue;
      place.file = entry->second.file;
      place.line = entry->second.line;
      place.column = entry->second.column;
      return;
    }
    if (stack.empty()) return;
    place.instruction = fmt::format("{}+{:#x}", stack[0].object, stack[0].offset);
  }

 private:
  SourceLocation lookUp(const HostFrame& frame) const {
    if (!symbolizer_ || isLibraryFile(frame.object)) return {};
    const CapturedRun run =
        runCaptured({*symbolizer_, "--functions=linkage", "--no-demangle", "--no-debuginfod",
                     "--obj=" + frame.object, fmt::format("{:#x}", frame.offset)});
    const std::vector<std::string_view> lines = split(run.output, '\n');
    for (size_t index = 0; index + 1 < lines.size(); index += 2) {
      // The compiler makes one for each kernel, at the kernel's line, for <<<>>> to call.
      if (contains(lines[index], "__device_stub__")) continue;
      std::string_view text = lines[index + 1];
      const auto takeNumber = [&] {
        const size_t colon = std::min(text.rfind(':'), text.size());
        const std::string_view digits = text.substr(std::min(colon + 1, text.size()));
        text = text.substr(0, colon);
        return parseInteger<unsigned>(digits).value_or(0);
      };
      const unsigned column = takeNumber();
      const unsigned line = takeNumber();
      if (line != 0 && !isLibraryFile(text)) return {std::string(text), line, column};
    }
    return {};
  }

  std::optional<std::filesystem::path> symbolizer_ = findSymbolizer();
  std::map<std::pair<std::string, uint64_t>, SourceLocation> lines_;
};

std::span<const FindingPlace> placesOf(const FindingRecord& record) {
  const std::vector<FindingPlace>& all = record.finding.locations;
  return std::span(all).first(std::min(record.identifyingPlaces, all.size()));
}

std::set<std::string> identityOf(const FindingRecord& record) {
  const Finding& finding = record.finding;
  std::set<std::string> identity{std::string(nameOf(finding.kind))};
  for (const FindingPlace& place : placesOf(record)) {
    const std::string& what = place.instruction.empty() ? finding.message : place.instruction;
    identity.insert(place.line != 0 ? fmt::format("{}:{}", place.file, place.line)
                                    : finding.kernel + ": " + what);
  }
  return identity;
}

}  // namespace

void Collector::add(std::span<const std::string> lines, uint64_t seed) {
  if (std::ranges::count(lines, kKernelRan) == 0)
    note("no kernel ran on the virtual GPU, so none was checked");
  std::set<std::string_view> errorsRead;
  for (const std::string_view line : lines) {
    if (line.starts_with(kErrorRead)) errorsRead.insert(line.substr(kErrorRead.size()));
  }
  HostLines hostLines;
  const size_t firstOfRun = report_.findings.size();
  for (const std::string& line : lines) {
    if (!line.starts_with('{')) continue;
    FindingRecord record = parseFindingRecord(line);
    Finding& finding = record.finding;
    if (record.isNote) note(finding.message);
    // What a kernel leaks is tensor memory, and that is an error.
    const bool isUnwanted =
        finding.kind == FindingKind::Leak && finding.kernel.empty() && !withLeaks_;
    if (record.isNote || isUnwanted || errorsRead.contains(record.unreadError)) continue;
    for (size_t index = 0; index < record.stacks.size(); ++index)
      hostLines.resolve(finding.locations[index], record.stacks[index]);
    finding.seed = seed;
    add(std::move(record), firstOfRun);
  }
}

void Collector::add(Finding finding) { add({.finding = std::move(finding)}, 0); }

void Collector::add(FindingRecord record, size_t firstOfRun) {
  if (suppressions_.hide(record.finding, placesOf(record))) {
    hidden_.insert(identityOf(record));
    return;
  }
  const auto [entry, isNew] = positions_.try_emplace(identityOf(record), report_.findings.size());
  if (isNew) {
    report_.findings.push_back(std::move(record.finding));
  } else if (entry->second >= firstOfRun) {
    report_.findings[entry->second].count += record.finding.count;
  }
}

void Collector::note(const std::string& message) {
  if (std::ranges::count(report_.notes, message) == 0) report_.notes.push_back(message);
}

CheckReport Collector::report() const {
  CheckReport report = report_;
  report.suppressed = std::ranges::count_if(
      hidden_, [&](const Identity& identity) { return !positions_.contains(identity); });
  return report;
}

CheckReport collectFindings(std::span<const std::string> lines) {
  Collector collector;
  collector.add(lines);
  return collector.report();
}

}  // namespace lockstep::check
