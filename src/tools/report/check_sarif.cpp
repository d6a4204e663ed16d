#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "support/kernel_names.h"
#include "support/text.h"
#include "tools/report/check.h"
#include "tools/report/json.h"

namespace lockstep::report {
namespace {

namespace fs = std::filesystem;

fs::path findRoot() {
  std::error_code ignored;
  fs::path current = fs::current_path(ignored);
  for (fs::path folder = current; folder != folder.parent_path(); folder = folder.parent_path()) {
    if (fs::exists(folder / ".git", ignored)) return folder;
  }
  return current;
}

std::string percentEncoded(std::string_view path) {
  std::string text;
  for (const unsigned char byte : path) {
    const bool isPlain =
        byte < 128 &&
        (std::isalnum(byte) != 0 || std::string_view("/-._~").find(byte) != std::string_view::npos);
    text += isPlain ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  }
  return text;
}

/// SARIF reads brackets as links, and braces as placeholders.
Json messageOf(std::string_view text) {
  std::string escaped =
      replaceAll(replaceAll(replaceAll(text, "\\", "\\\\"), "[", "\\["), "]", "\\]");
  return {{"text", replaceAll(replaceAll(escaped, "{", "{{"), "}", "}}")}};
}

class Writer {
 public:
  explicit Writer(std::string subject) : subject_(std::move(subject)) {}

  Json describeRun(const CheckReport& report) const {
    Json results = Json::array();
    std::set<std::string_view> kinds;
    for (const Finding& finding : report.findings) {
      results.push_back(describe(finding));
      kinds.insert(nameOf(finding.kind));
    }
    Json rules = Json::array();
    for (const std::string_view kind : kinds)
      rules.push_back({{"id", kind}, {"shortDescription", messageOf(kind)}});
    Json notes = Json::array();
    for (const std::string& note : report.notes)
      notes.push_back({{"level", "note"}, {"message", messageOf(note)}});
    return {{"tool", {{"driver", {{"name", "lockstep"}, {"rules", rules}}}}},
            {"invocations",
             Json::array({{{"executionSuccessful", true}, {"toolExecutionNotifications", notes}}})},
            {"originalUriBaseIds",
             {{"SRCROOT", {{"uri", "file://" + percentEncoded((root_ / "").string())}}}}},
            {"results", results},
            {"properties", {{"suppressed", report.suppressed}}}};
  }

 private:
  /// Relative if it lies below the root.
  fs::path pathOf(const std::string& file) const {
    std::error_code ignored;
    const fs::path whole = fs::weakly_canonical(fs::absolute(file, ignored), ignored);
    const fs::path relative = whole.lexically_relative(root_);
    return relative.empty() || *relative.begin() == ".." ? whole : relative;
  }

  Json describe(const FindingPlace& place) const {
    const fs::path path = pathOf(place.file);
    const Json artifact =
        path.is_absolute() ? Json{{"uri", "file://" + percentEncoded(path.string())}}
                           : Json{{"uri", percentEncoded(path.string())}, {"uriBaseId", "SRCROOT"}};
    Json json{{"physicalLocation",
               {{"artifactLocation", artifact}, {"region", {{"startLine", place.line}}}}}};
    if (!place.role.empty()) json["message"] = messageOf(place.role);
    return json;
  }

  /// Only a line of the repository can be shown on a pull request.
  Json describe(const Finding& finding) const {
    std::vector<FindingPlace> places = finding.locations;
    std::erase_if(places, [](const FindingPlace& place) { return place.line == 0; });
    const auto own = std::ranges::find_if(
        places, [&](const FindingPlace& place) { return pathOf(place.file).is_relative(); });
    if (own != places.end()) std::rotate(places.begin(), own, own + 1);
    if (places.empty())
      places.push_back({.file = subject_.empty() ? root_.string() : subject_, .line = 1});
    std::string text = finding.message;
    if (!finding.kernel.empty()) text += "; in kernel " + abbreviate(finding.kernel);
    if (finding.seed != 0) text += fmt::format("; --seed {} repeats it", finding.seed);
    Json json{{"ruleId", nameOf(finding.kind)},
              {"level", "error"},
              {"message", messageOf(text)},
              {"locations", Json::array({describe(places.front())})},
              {"occurrenceCount", finding.count}};
    for (size_t index = 1; index < places.size(); ++index)
      json["relatedLocations"].emplace_back(describe(places[index]))["id"] = index;
    return json;
  }

  fs::path root_ = findRoot();
  std::string subject_;
};

}  // namespace

std::string toSarif(const CheckReport& report, const std::string& subject) {
  const Json json{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                  {"version", "2.1.0"},
                  {"runs", Json::array({Writer(subject).describeRun(report)})}};
  return print(json, 2) + "\n";
}

}  // namespace lockstep::report
