#include "tools/report/check_json.h"

#include "tools/report/check.h"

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

}  // namespace

Json describe(const Finding& finding) {
  Json json{{"kind", nameOf(finding.kind)},
            {"message", finding.message},
            {"kernel", finding.kernel},
            {"count", finding.count},
            {"locations", Json::array()}};
  if (finding.seed != 0) json["seed"] = finding.seed;
  for (const FindingPlace& place : finding.locations) json["locations"].push_back(describe(place));
  return json;
}

std::string toJson(const CheckReport& report) {
  Json json{{"version", 1},
            {"findings", Json::array()},
            {"notes", report.notes},
            {"suppressed", report.suppressed}};
  for (const Finding& finding : report.findings) json["findings"].push_back(describe(finding));
  return print(json, 2) + "\n";
}

}  // namespace lockstep::report
