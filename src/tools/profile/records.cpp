#include "tools/profile/records.h"

#include <nlohmann/json.hpp>

#include "support/error.h"
#include "support/text.h"

namespace lockstep {

using Json = nlohmann::json;

// Both ends are the same build, so a struct travels as the array of its members.
#define LOCKSTEP_AS_ARRAY(Type, ...)                                                \
  static void to_json(Json& json, const Type& it) { json = std::tie(__VA_ARGS__); } \
  static void from_json(const Json& json, Type& it) {                               \
    size_t index = 0;                                                               \
    std::apply([&](auto&... members) { (json.at(index++).get_to(members), ...); },  \
               std::tie(__VA_ARGS__));                                              \
  }

LOCKSTEP_AS_ARRAY(SourceLocation, it.file, it.line, it.column)
LOCKSTEP_AS_ARRAY(WaveSample, it.kind, it.blockIndex, it.wave, it.activeMask, it.takenMask,
                  it.bytesPerLane, it.lanesPerGroup, it.cost, it.offsets)
LOCKSTEP_AS_ARRAY(FloatEvent, it.kind, it.instruction, it.source, it.threads, it.block, it.thread)

namespace ir {

LOCKSTEP_AS_ARRAY(Cost, it.kind, it.branch, it.precision, it.scalar, it.constantLoad, it.flops)

}  // namespace ir

namespace profile {

LOCKSTEP_AS_ARRAY(KernelRecord::Instruction, it.position, it.text, it.source, it.cost,
                  it.errorBound)
LOCKSTEP_AS_ARRAY(KernelRecord, it.id, it.name, it.displayName, it.target, it.moduleHash, it.lanes,
                  it.instructions, it.stretches)
LOCKSTEP_AS_ARRAY(LaunchRecord, it.id, it.kernel, it.running, it.finished, it.grid, it.block,
                  it.sharedBytes, it.dynamicSharedBytes, it.counts, it.samples, it.floatEvents)

static void to_json(Json& json, const ModuleRecord& module) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string digits;
  for (const uint8_t byte : module.image) (digits += kDigits[byte >> 4]) += kDigits[byte & 15];
  json = Json::array({module.hash, std::move(digits)});
}

static void from_json(const Json& json, ModuleRecord& module) {
  json.at(0).get_to(module.hash);
  const std::string_view digits = json.at(1).get_ref<const std::string&>();
  for (size_t at = 0; at < digits.size(); at += 2) {
    module.image += static_cast<char>(parseInteger<uint8_t>(digits.substr(at, 2), 16).value_or(0));
  }
}

std::string toLine(const Record& record) {
  const Json body = std::visit([](const auto& each) { return Json(each); }, record);
  return std::to_string(record.index()) + body.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Record parseRecord(std::string_view line) {
  try {
    const Json body = Json::parse(line.substr(std::min<size_t>(line.size(), 1)));
    if (line.starts_with('0')) return body.get<ModuleRecord>();
    if (line.starts_with('1')) return body.get<KernelRecord>();
    return body.get<LaunchRecord>();
  } catch (const Json::exception& error) {
    fail("a record of the profile is damaged; the temporary folder may be full: {}", error.what());
  }
}

}  // namespace profile
}  // namespace lockstep
