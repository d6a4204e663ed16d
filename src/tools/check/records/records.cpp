#include "tools/check/records/records.h"

#include "tools/report/check_json.h"

namespace lockstep::check {
namespace {

using report::Json;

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
  Json json = report::describe(record.finding);
  json["kind"] = static_cast<int>(record.finding.kind);
  json["identifying"] = record.identifyingPlaces;
  json["note"] = record.isNote;
  json["unread"] = record.unreadError;
  json["stacks"] = Json::array();
  for (const std::vector<HostFrame>& stack : record.stacks) {
    Json& frames = json["stacks"].emplace_back(Json::array());
    for (const HostFrame& frame : stack)
      frames.push_back(Json::array({frame.object, frame.offset}));
  }
  return report::print(json);
}

FindingRecord parseFindingRecord(std::string_view line) {
  const Json json = Json::parse(line);
  FindingRecord record{.finding = {.kind = static_cast<FindingKind>(json.at("kind").get<int>()),
                                   .message = json.at("message"),
                                   .kernel = json.at("kernel"),
                                   .count = json.at("count")},
                       .identifyingPlaces = json.at("identifying"),
                       .isNote = json.at("note"),
                       .unreadError = json.at("unread")};
  for (const Json& place : json.at("locations"))
    record.finding.locations.push_back(parsePlace(place));
  for (const Json& frames : json.at("stacks")) {
    std::vector<HostFrame>& stack = record.stacks.emplace_back();
    for (const Json& frame : frames) stack.push_back({frame.at(0), frame.at(1)});
  }
  return record;
}

}  // namespace lockstep::check
