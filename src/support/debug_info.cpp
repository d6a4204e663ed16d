#include "support/debug_info.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/error.h"

namespace nlohmann {

template <>
struct adl_serializer<lockstep::SourceLocation> {
  static void to_json(json& to, const lockstep::SourceLocation& from) {
    to = json::array({from.file, from.line});
  }
  static void from_json(const json& from, lockstep::SourceLocation& to) {
    to = {from.at(0), from.at(1)};
  }
};

}  // namespace nlohmann

namespace lockstep {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DebugType::Member, name, type, bitOffset, bits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DebugType, kind, name, bytes, element, count, members,
                                   enumerators)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DebugInfo::Scope, parent, function, start, call)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DebugInfo::Statement, place, scope, startsLoop)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DebugInfo::Variable, name, type, scope, isParameter, isGlobal)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DebugInfo, types, scopes, statements, variables, reach)

// CBOR takes file names that are no UTF-8.
std::string toText(const DebugInfo& info) {
  std::string text;
  nlohmann::json::to_cbor(info, text);
  return text;
}

DebugInfo parseDebugInfo(std::string_view text) try {
  DebugInfo info = nlohmann::json::from_cbor(text, /*strict=*/false);
  for (uint32_t index = 0; index < info.scopes.size(); ++index) {
    if (info.scopes[index].parent >= index) info.scopes[index].parent = DebugInfo::kNone;
  }
  return info;
} catch (const nlohmann::json::exception&) {
  fail("the module's tables for the debugger are damaged, or are another version's; rebuild it");
}

}  // namespace lockstep
