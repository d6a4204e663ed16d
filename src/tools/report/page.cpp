#include "tools/report/page.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "support/files.h"
#include "support/installation.h"
#include "support/text.h"
#include "tools/report/inspect.h"
#include "tools/report/source_text.h"
#include "tools/report/wording.h"

namespace lockstep::report {
namespace {

/// A page gets passed around, so it holds only the lines around those that have code.
class ExcerptCollector {
 public:
  template <class Kernel>
  void add(const std::vector<Kernel>& kernels) {
    for (const Kernel& kernel : kernels) {
      for (const auto& each : kernel.instructions) {
        if (each.source.line != 0) used_[each.source.file].insert(each.source.line);
      }
    }
  }

  Excerpts excerpts() const {
    constexpr unsigned kContext = 8;
    constexpr size_t kLongestLine = 1000;
    SourceText sources;
    Excerpts found;
    for (const auto& [file, numbers] : used_) {
      const std::vector<std::string>& lines = sources.lines(file);
      for (const size_t number : numbers) {
        const size_t last = std::min(number + kContext, lines.size());
        for (size_t line = number > kContext ? number - kContext : 1; line <= last; ++line) {
          found[file][line] = shortened(lines[line - 1], kLongestLine);
        }
      }
    }
    return found;
  }

 private:
  std::map<std::string, std::set<unsigned>> used_;
};

std::string asset(std::string_view name) { return readFile(shareFolder() / "page" / name); }

std::string page(std::string_view verb, std::string_view data) {
  std::string scripts;
  for (const char* name : {"dom.js", "rows.js", "model.js", "summary.js", "listing.js", "graph.js",
                           "charts.js", "lanes.js", "details.js", "main.js"}) {
    scripts += asset(name);
  }
  // In JSON a < can stand only in a string, where its escape means the same and ends no element.
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>lockstep {}</title>
<style>
{}</style>
<body>
<noscript>This report is drawn by a script that is part of the page.</noscript>
<script id="data" type="application/json">{}</script>
<script>
"use strict";
{}</script>
</body>
</html>
)",
                     verb, asset("page.css"), replaceAll(data, "<", "\\u003c"), scripts);
}

}  // namespace

std::string toHtml(const Inspection& inspection) {
  ExcerptCollector sources;
  sources.add(inspection.kernels);
  return page("inspect", fmt::format(R"({{"inspections":[{}],"sources":{}}})", toJson(inspection),
                                     toJson(sources.excerpts())));
}

std::string toHtml(const Profile& profile, std::string_view profileJson,
                   std::span<const std::optional<Inspection>> inspections) {
  ExcerptCollector sources;
  sources.add(profile.kernels);
  std::vector<std::string> texts;
  for (const std::optional<Inspection>& each : inspections) {
    texts.push_back(each ? toJson(*each) : "null");
    if (each) sources.add(each->kernels);
  }
  return page("profile", fmt::format(R"({{"profile":{},"inspections":[{}],"sources":{}}})",
                                     profileJson, join(texts, ","), toJson(sources.excerpts())));
}

}  // namespace lockstep::report
