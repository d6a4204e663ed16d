#include "tools/report/check.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "support/kernel_names.h"
#include "support/text.h"
#include "tools/report/json.h"
#include "tools/report/source_text.h"
#include "tools/report/wording.h"

namespace lockstep::report {
namespace {

/// A column counts bytes, and a terminal shows characters.
size_t charactersIn(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

std::string excerpt(const FindingPlace& place, SourceText& sources) {
  constexpr size_t kWidest = 200;
  const std::string source = shortened(sources.line({place.file, place.line}), kWidest);
  if (trim(source).empty()) {
    return place.instruction.empty() ? ""
                                     : fmt::format("      | {}\n", printable(place.instruction));
  }
  std::string text = fmt::format("{:5} | {}\n", place.line, printable(source));
  if (place.column != 0 && place.column <= source.size()) {
    text += fmt::format("      | {:>{}}\n", '^', charactersIn(source.substr(0, place.column)));
  }
  return text;
}

std::string prefix(const FindingPlace& place) {
  if (place.line == 0) return "lockstep";
  std::error_code ignored;
  const std::string near = std::filesystem::proximate(place.file, ignored);
  const std::string file = printable(near.empty() || near.starts_with("..") ? place.file : near);
  return place.column == 0 ? fmt::format("{}:{}", file, place.line)
                           : fmt::format("{}:{}:{}", file, place.line, place.column);
}

std::string actor(const FindingPlace& place) {
  if (!place.block) return {};
  return "block " + coordinates(*place.block) +
         (place.thread ? ", thread " + coordinates(*place.thread) : "");
}

std::string toText(const Finding& finding, SourceText& sources) {
  const FindingPlace first = finding.locations.empty() ? FindingPlace{} : finding.locations.front();
  std::string text =
      fmt::format("{}: error: {} [{}]\n{}", prefix(first), printable(finding.message),
                  nameOf(finding.kind), excerpt(first, sources));
  std::vector<std::string> facts;
  if (!finding.kernel.empty())
    facts.push_back("in kernel " + printable(abbreviate(finding.kernel)));
  if (first.block) facts.push_back(actor(first));
  if (!first.role.empty()) facts.push_back(printable(first.role));
  if (finding.count > 1) facts.push_back(fmt::format("{} times in all", finding.count));
  if (finding.seed != 0) facts.push_back(fmt::format("--seed {} repeats it", finding.seed));
  if (!facts.empty()) text += fmt::format("      = {}\n", join(facts, "; "));
  for (size_t index = 1; index < finding.locations.size(); ++index) {
    const FindingPlace& place = finding.locations[index];
    text += fmt::format("{}: note: {}{}\n{}", prefix(place), printable(place.role),
                        place.block ? ", in " + actor(place) : "", excerpt(place, sources));
  }
  return text;
}

std::string summary(const CheckReport& report) {
  const size_t count = report.findings.size();
  return "check found " + (count == 0 ? "nothing" : counted(count, "problem")) +
         (report.suppressed != 0
              ? fmt::format("; suppressions hid {}", counted(report.suppressed, "finding"))
              : "");
}

std::string escaped(std::string_view text) {
  // The JSON library replaces the bytes that are not UTF-8.
  const std::string valid = Json::parse(print(Json(text)));
  return replaceAll(replaceAll(replaceAll(valid, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
}

}  // namespace

std::string toText(const CheckReport& report) {
  SourceText sources;
  std::string text;
  for (const Finding& finding : report.findings) text += toText(finding, sources) + "\n";
  for (const std::string& note : report.notes) text += "lockstep: note: " + printable(note) + "\n";
  return text + "lockstep: " + summary(report) + "\n";
}

std::string toHtml(const CheckReport& report) {
  SourceText sources;
  std::string body;
  for (const Finding& finding : report.findings) {
    body += fmt::format("<h2>{}</h2>\n<pre>{}</pre>\n", nameOf(finding.kind),
                        escaped(toText(finding, sources)));
  }
  for (const std::string& note : report.notes)
    body += fmt::format("<p>Note: {}</p>\n", escaped(note));
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><title>lockstep check</title>
<style>:root{{color-scheme:light dark}}body{{font:15px system-ui;margin:2em}}h2{{font-size:1em}}
pre{{border-left:4px solid #c33;overflow:auto;padding:.5em 1em}}</style>
<h1>lockstep {}</h1>
{}</html>
)",
                     summary(report), body);
}

}  // namespace lockstep::report
