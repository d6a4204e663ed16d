#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "support/kernel_names.h"
#include "support/text.h"
#include "tools/report/profile.h"
#include "tools/report/profile_rows.h"
#include "tools/report/source_text.h"
#include "tools/report/wording.h"

namespace lockstep::report {
namespace {

constexpr size_t kScreenLines = 24;

/// Rows beyond the `least` are given up, from the end, until the report fits.
struct Section {
  std::string heading;
  std::vector<std::string> rows;
  size_t least = 0;

  std::string text() const {
    if (rows.empty()) return {};
    std::string all = heading.empty() ? "" : fitted(heading);
    for (const std::string& row : rows) all += fitted(row);
    return all;
  }
};

template <class Item>
std::vector<uint32_t> costliest(const std::vector<Item>& items, size_t most) {
  std::vector<uint32_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](uint32_t index) {
    return std::pair(-items[index].estimatedCostShare, index);
  });
  order.resize(std::min(order.size(), most));
  return order;
}

Section kernelTable(const Profile& profile) {
  constexpr size_t kMostKernels = 6;
  constexpr size_t kNameColumns = 33;
  if (profile.kernels.size() == 1) return {};
  const auto row = [](const auto&... cells) {
    return fmt::format("{:>6}  {:33} {:>8} {:>8} {:>13} {:>5} {:>10} {:>9}", cells...);
  };
  Section table{
      row("~cost", fmt::format("kernel (of {}; --lines shows all)", profile.kernels.size()),
          "~time", "launches", "instructions", "lanes", "bytes used", "conflicts"),
      {},
      3};
  for (const uint32_t index : costliest(profile.kernels, kMostKernels)) {
    const ProfiledKernel& kernel = profile.kernels[index];
    const Counters& counters = kernel.counters;
    table.rows.push_back(
        row(percentOf(kernel.estimatedCostShare, 1),
            shortened(printable(abbreviate(withoutParameters(kernel.displayName), kNameColumns)),
                      kNameColumns),
            durationOf(kernel.estimatedTime.microseconds), withCommas(kernel.launches),
            withCommas(counters.instructions),
            percentOf(counters.activeLanes, counters.vectorInstructions * kernel.lanes),
            shareOfBytesUsed(counters), withCommas(bankConflictsOf(counters))));
  }
  return table;
}

Section hotLines(const ProfiledKernel& kernel) {
  constexpr size_t kMostLines = 3;
  SourceText sources;
  Section section{.heading = " ~cost  line"};
  for (const uint32_t index : costliest(kernel.lines, kMostLines)) {
    const ProfiledLine& line = kernel.lines[index];
    if (line.line == 0) continue;
    section.rows.push_back(
        fmt::format("{:>6}  {}  {}", percentOf(line.estimatedCostShare, 1), placeOf(line),
                    printable(std::string(trim(sources.line({line.file, line.line}))))));
  }
  return section;
}

/// The run's first event of each kind, the gravest kind first.
Section firstFloatEvents(const Profile& profile) {
  Section section{.least = 1};
  for (const std::string_view kind : {"nan", "infinity", "denormal"}) {
    const ProfiledKernel* owner = nullptr;
    const FloatEvent* first = nullptr;
    for (const ProfiledKernel& kernel : profile.kernels) {
      for (const FloatEvent& event : kernel.floatEvents) {
        if (event.kind != kind || (first != nullptr && first->launch <= event.launch)) continue;
        owner = &kernel;
        first = &event;
      }
    }
    if (first != nullptr) section.rows.push_back(floatEventRow(*owner, *first));
  }
  return section;
}

Section weightiestAdvice(const Profile& profile) {
  constexpr size_t kMostAdvice = 5;
  constexpr double kLeastShare = 0.005;
  struct Weighed {
    double estimatedCostShare;
    std::string row;
  };
  std::vector<Weighed> all;
  for (const ProfiledKernel& kernel : profile.kernels) {
    for (const Advice& advice : kernel.advice) {
      const double share = advice.estimatedCostShare * kernel.estimatedCostShare;
      if (share >= kLeastShare) all.push_back({share, adviceRow(kernel, advice, share)});
    }
  }
  Section section{kAdviceHeading, {}, 1};
  for (const uint32_t index : costliest(all, kMostAdvice)) section.rows.push_back(all[index].row);
  return section;
}

std::string joined(const std::vector<Section>& sections, std::string_view gap) {
  std::vector<std::string> texts;
  for (const Section& section : sections) {
    if (!section.rows.empty()) texts.push_back(section.text());
  }
  return join(texts, gap);
}

}  // namespace

std::string toText(const Profile& profile) {
  if (profile.kernels.empty()) return fitted(headlineOf(profile));
  const uint32_t first = costliest(profile.kernels, 1).front();
  std::vector<Section> sections{{"", {headlineOf(profile)}, 1},
                                kernelTable(profile),
                                {"", countRows(profile, first), kScreenLines},
                                hotLines(profile.kernels[first]),
                                firstFloatEvents(profile),
                                weightiestAdvice(profile)};
  const auto spareRows = [](const Section& section) {
    return section.rows.size() - std::min(section.least, section.rows.size());
  };
  for (;;) {
    std::string text = joined(sections, "\n");
    if (std::ranges::count(text, '\n') <= std::ptrdiff_t{kScreenLines}) return text;
    Section& longest = *std::ranges::max_element(sections, {}, spareRows);
    if (spareRows(longest) == 0) return joined(sections, "");
    longest.rows.pop_back();
  }
}

}  // namespace lockstep::report
