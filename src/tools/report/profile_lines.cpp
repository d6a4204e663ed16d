#include <fmt/core.h>

#include <algorithm>

#include "support/text.h"
#include "tools/report/profile.h"
#include "tools/report/profile_rows.h"
#include "tools/report/source_text.h"
#include "tools/report/wording.h"

namespace lockstep::report {
namespace {

using Cells = std::array<std::string, 9>;

std::string orDash(uint64_t count) { return count == 0 ? "-" : withCommas(count); }

Cells cellsOf(const ProfiledLine& line, SourceText& sources) {
  const Counters& counters = line.counters;
  const std::string lanes =
      counters.vectorInstructions == 0
          ? "-"
          : fmt::format("{:.1f}", 1.0 * counters.activeLanes / counters.vectorInstructions);
  return {percentOf(line.estimatedCostShare, 1),
          withCommas(counters.instructions),
          lanes,
          orDash(counters.divergentBranches),
          orDash(counters.globalLoad.sectors + counters.globalStore.sectors),
          shareOfBytesUsed(counters),
          orDash(bankConflictsOf(counters)),
          placeOf(line),
          shortened(printable(std::string(trim(sources.line({line.file, line.line})))), 60)};
}

std::string tableOf(const std::vector<ProfiledLine>& lines, SourceText& sources) {
  constexpr size_t kNumbers = 7;
  std::vector<Cells> rows{
      {" ~cost", "instructions", "lanes", "divergent", "sectors", "used", "conflicts", "line", ""}};
  for (const ProfiledLine& line : lines) rows.push_back(cellsOf(line, sources));
  std::array<size_t, std::tuple_size_v<Cells>> widths{};
  for (const Cells& row : rows) {
    for (size_t at = 0; at < row.size(); ++at) widths[at] = std::max(widths[at], row[at].size());
  }
  std::string text;
  for (const Cells& row : rows) {
    for (size_t at = 0; at < row.size(); ++at) {
      const std::string padding(widths[at] - row[at].size(), ' ');
      text.append(at < kNumbers ? padding + row[at] : row[at] + padding).append("  ");
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace

std::string toTextByLine(const Profile& profile) {
  SourceText sources;
  std::string text = fitted(headlineOf(profile));
  for (uint32_t index = 0; index < profile.kernels.size(); ++index) {
    const ProfiledKernel& kernel = profile.kernels[index];
    text += '\n';
    for (const std::string& row : countRows(profile, index)) text += printable(row) + '\n';
    text += '\n' + tableOf(kernel.lines, sources);
    if (!kernel.floatEvents.empty()) text += '\n';
    for (const FloatEvent& event : kernel.floatEvents) {
      text += printable(floatEventRow(kernel, event)) + '\n';
    }
    if (!kernel.advice.empty()) text += '\n' + fitted(kAdviceHeading);
    for (const Advice& advice : kernel.advice) {
      text += fitted(adviceRow(kernel, advice, advice.estimatedCostShare));
    }
  }
  return text;
}

}  // namespace lockstep::report
