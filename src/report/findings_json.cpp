#include "report/check.h"
#include "report/findings.h"
#include "report/json.h"

namespace lockstep::report {
namespace {

Json describe(const FindingPlace& place) {
  Json json{{"file", place.file}, {"line", place.line}, {"column", place.column}};
  if (!place.role.empty()) json["role"] = place.role;
  if (!place.instruction.empty()) json["instruction"] = place.instruction;
  if (place.block) json["block"] = *place.block;
  if (place.thread) json["thread"] = *place.thread;
  return json;
}

Json describe(const Finding& finding) {
  Json json{{"kind", nameOf(finding.kind)},
            {"message", finding.message},
            {"kernel", finding.kernel},
            {"count", finding.count},
            {"locations", Json::array()}};
  for (const FindingPlace& place : finding.locations) json["locations"].push_back(describe(place));
  return json;
}

FindingPlace parsePlace(const Json& json) {
  FindingPlace place{.file = json.at("file"),
                     .line = json.at("line"),
                     .column = json.at("column"),
                     .instruction = json.value("instruction", ""),
                     .role = json.value("role", "")};
  if (json.contains("block")) json["block"].get_to(place.block.emplace());
  if (json.contains("thread")) json["thread"].get_to(place.thread.emplace());
  return place;
}

}  // namespace

std::string toLine(const FindingRecord& record) {
  Json json = describe(record.finding);
  json["kind"] = static_cast<int>(record.finding.kind);
  json["identifying"] = record.identifyingPlaces;
  json["note"] = record.isNote;
  json["stacks"] = Json::array();
  for (const std::vector<HostFrame>& stack : record.stacks) {
    Json& frames = json["stacks"].emplace_back(Json::array());
    for (const HostFrame& frame : stack)
      frames.push_back(Json::array({frame.object, frame.offset}));
  }
  return print(json);
}

FindingRecord parseFindingRecord(std::string_view line) {
  const Json json = Json::parse(line);
  FindingRecord record{.finding = {.kind = static_cast<FindingKind>(json.at("kind").get<int>()),
                                   .message = json.at("message"),
                                   .kernel = json.at("kernel"),
                                   .count = json.at("count")},
                       .identifyingPlaces = json.at("identifying"),
                       .isNote = json.at("note")};
  for (const Json& place : json.at("locations"))
    record.finding.locations.push_back(parsePlace(place));
  for (const Json& frames : json.at("stacks")) {
    std::vector<HostFrame>& stack = record.stacks.emplace_back();
    for (const Json& frame : frames) stack.push_back({frame.at(0), frame.at(1)});
  }
  return record;
}

std::string toJson(const CheckReport& report) {
  Json json{{"version", 1}, {"findings", Json::array()}, {"notes", report.notes}};
  for (const Finding& finding : report.findings) json["findings"].push_back(describe(finding));
  return print(json, 2) + "\n";
}

}  // namespace lockstep::report
