#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/kernel_names.h"
#include "support/text.h"
#include "tools/report/comparison.h"
#include "tools/report/json.h"
#include "tools/report/profile_rows.h"
#include "tools/report/wording.h"

namespace lockstep::report {
namespace {

using Lines = Versions<ProfiledLine>;

struct Figure {
  const char* name;
  uint64_t (*of)(const Counters&);
};

constexpr auto kFigures = std::to_array<Figure>({
    {"bank conflicts", bankConflictsOf},
    {"sectors",
     [](const Counters& it) {
       return it.globalLoad.sectors + it.globalStore.sectors + it.globalAtomic.sectors;
     }},
    {"local sectors",
     [](const Counters& it) { return it.localLoad.sectors + it.localStore.sectors; }},
    {"divergent branches", [](const Counters& it) { return it.divergentBranches; }},
    {"instructions", [](const Counters& it) { return it.instructions; }},
});

template <class Item>
uint64_t figureOf(const Figure& figure, const Item* item) {
  return item != nullptr ? figure.of(item->counters) : 0;
}

double timeOf(const ProfiledKernel* kernel) {
  return kernel != nullptr ? kernel->estimatedTime.microseconds : 0;
}

/// A line has its share of the kernel's.
double timeOf(const ProfiledLine* line, const ProfiledKernel* kernel) {
  return line != nullptr ? line->estimatedCostShare * timeOf(kernel) : 0;
}

template <class Item>
const Item& latest(const Versions<Item>& versions) {
  return *(versions.after != nullptr ? versions.after : versions.before);
}

std::string nameOf(const KernelChange& change) {
  return printable(abbreviate(withoutParameters(latest(change).displayName), 40));
}

std::string describeTimes(double before, double after) {
  if (before == after) return durationOf(after) + ", unchanged";
  const double percent = 100 * (after / before - 1);
  return fmt::format(
      "{} to {}{}", durationOf(before), durationOf(after),
      before == 0 ? "" : fmt::format(" ({:+.{}f}%)", percent, std::abs(percent) < 10 ? 1 : 0));
}

/// Empty if none has changed.
template <class Item>
std::string describeFigures(const Versions<Item>& versions) {
  std::vector<std::string> phrases;
  for (const Figure& figure : kFigures) {
    const uint64_t before = figureOf(figure, versions.before);
    const uint64_t after = figureOf(figure, versions.after);
    if (before != after)
      phrases.push_back(
          fmt::format("{} {} to {}", figure.name, withCommas(before), withCommas(after)));
  }
  return join(phrases, ", ");
}

/// The greatest change first.
std::vector<Lines> changedLines(const KernelChange& change) {
  std::vector<Lines> lines = change.lines;
  std::erase_if(lines, [](const Lines& each) { return describeFigures(each).empty(); });
  std::ranges::sort(lines, {}, [&](const Lines& each) {
    return std::pair(
        -std::abs(timeOf(each.after, change.after) - timeOf(each.before, change.before)),
        latest(each).line);
  });
  return lines;
}

std::pair<double, double> totalsOf(const std::vector<KernelChange>& changes) {
  std::pair<double, double> totals;
  for (const KernelChange& change : changes) {
    totals.first += timeOf(change.before);
    totals.second += timeOf(change.after);
  }
  return totals;
}

std::string describeKernel(const KernelChange& change, bool isWhole) {
  constexpr size_t kMostLines = 3;
  if (change.before == nullptr || change.after == nullptr)
    return fitted(fmt::format("{}: {}, ~{}", nameOf(change),
                              change.after != nullptr ? "new" : "gone",
                              durationOf(timeOf(&latest(change)))));
  const ProfiledKernel& before = *change.before;
  const ProfiledKernel& after = *change.after;
  std::string text = fitted(
      fmt::format("{}: ~{}", nameOf(change), describeTimes(timeOf(&before), timeOf(&after))));
  const auto addIfChanged = [&](std::string_view label, const std::string& was,
                                const std::string& is) {
    if (was != is) text += fitted(fmt::format("  {} {}, was {}", label, is, was));
  };
  addIfChanged("for", before.target, after.target);
  addIfChanged("launches:", withCommas(before.launches), withCommas(after.launches));
  addIfChanged("limited by", before.estimatedTime.limit, after.estimatedTime.limit);
  if (const std::string figures = describeFigures<ProfiledKernel>(change); !figures.empty())
    text += printable("  " + figures) + '\n';
  std::vector<Lines> lines = changedLines(change);
  if (!isWhole && lines.size() > kMostLines) lines.resize(kMostLines);
  for (const Lines& each : lines)
    text += printable(fmt::format("  {}{}: {}", placeOf(latest(each)),
                                  each.before == nullptr  ? " (new)"
                                  : each.after == nullptr ? " (gone)"
                                                          : "",
                                  describeFigures(each))) +
            '\n';
  return text;
}

template <class Item>
Json describeSide(const Item* item, double microseconds) {
  if (item == nullptr) return nullptr;
  Json json{{"estimated_microseconds", microseconds}};
  for (const Figure& figure : kFigures)
    json[replaceAll(figure.name, " ", "_")] = figure.of(item->counters);
  if constexpr (std::is_same_v<Item, ProfiledLine>) {
    json.update({{"file", item->file}, {"line", item->line}});
  } else {
    json.update({{"display_name", item->displayName}, {"limit", item->estimatedTime.limit}});
  }
  return json;
}

}  // namespace

std::string toText(const std::vector<KernelChange>& changes, bool isWhole) {
  const auto [before, after] = totalsOf(changes);
  std::string text = fitted("Against the baseline: ~" + describeTimes(before, after));
  for (const KernelChange& change : changes) {
    const bool isSame =
        timeOf(change.before) == timeOf(change.after) && changedLines(change).empty();
    if (isWhole || !isSame) text += describeKernel(change, isWhole);
  }
  return text;
}

std::string toJson(const std::vector<KernelChange>& changes, const Profile& after) {
  Json all = Json::array();
  for (const KernelChange& change : changes) {
    Json lines = Json::array();
    for (const Lines& each : changedLines(change))
      lines.push_back({{"before", describeSide(each.before, timeOf(each.before, change.before))},
                       {"after", describeSide(each.after, timeOf(each.after, change.after))}});
    all.push_back({{"kernel_index",
                    change.after != nullptr ? Json(change.after - after.kernels.data()) : Json()},
                   {"before", describeSide(change.before, timeOf(change.before))},
                   {"after", describeSide(change.after, timeOf(change.after))},
                   {"lines", lines}});
  }
  return print(all);
}

std::vector<std::string> findRegressions(const std::vector<KernelChange>& changes, double percent) {
  std::vector<std::string> found;
  const auto judge = [&](const std::string& subject, double before, double after) {
    if (after > before * (1 + percent / 100))
      found.push_back(fmt::format("{} is estimated to be more than {}% slower: {}", subject,
                                  percent, describeTimes(before, after)));
  };
  for (const KernelChange& change : changes) {
    if (change.before != nullptr)
      judge(nameOf(change), timeOf(change.before), timeOf(change.after));
  }
  const auto [before, after] = totalsOf(changes);
  if (found.empty()) judge("the run", before, after);
  return found;
}

}  // namespace lockstep::report
