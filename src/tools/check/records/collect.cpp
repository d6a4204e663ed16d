#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "support/error.h"
#include "support/library_files.h"
#include "support/process.h"
#include "support/text.h"
#include "tools/check/records/records.h"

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
        runCaptured({*symbolizer_, "--functions=none", "--no-debuginfod", "--obj=" + frame.object,
                     fmt::format("{:#x}", frame.offset)});
    for (std::string_view text : split(run.output, '\n')) {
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

std::set<std::string> identityOf(const FindingRecord& record) {
  const Finding& finding = record.finding;
  std::set<std::string> identity{std::string(nameOf(finding.kind))};
  const size_t count = std::min(record.identifyingPlaces, finding.locations.size());
  for (const FindingPlace& place : std::span(finding.locations).first(count)) {
    const std::string& what = place.instruction.empty() ? finding.message : place.instruction;
    identity.insert(place.line != 0 ? fmt::format("{}:{}", place.file, place.line)
                                    : finding.kernel + ": " + what);
  }
  return identity;
}

}  // namespace

CheckReport collectFindings(std::span<const std::string> lines, bool withLeaks) {
  CheckReport report;
  HostLines hostLines;
  std::map<std::set<std::string>, size_t> positions;
  if (std::ranges::count(lines, kKernelRan) == 0) {
    report.notes.emplace_back("no kernel ran on the virtual GPU, so none was checked");
  }
  for (const std::string& line : lines) {
    if (line == kKernelRan) continue;
    FindingRecord record = parseFindingRecord(line);
    Finding& finding = record.finding;
    if (record.isNote) {
      if (std::ranges::count(report.notes, finding.message) == 0)
        report.notes.push_back(finding.message);
      continue;
    }
    // What a kernel leaks is tensor memory, and that is an error.
    if (finding.kind == FindingKind::Leak && finding.kernel.empty() && !withLeaks) continue;
    for (size_t index = 0; index < record.stacks.size(); ++index) {
      hostLines.resolve(finding.locations[index], record.stacks[index]);
    }
    const auto [entry, isNew] = positions.try_emplace(identityOf(record), report.findings.size());
    if (isNew) {
      report.findings.push_back(std::move(finding));
    } else {
      report.findings[entry->second].count += finding.count;
    }
  }
  return report;
}

}  // namespace lockstep::check
