#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace lockstep::report {

using Json = nlohmann::ordered_json;

/// On one line, unless `indent` is given. Bytes that are not UTF-8, as in a path, are replaced.
inline std::string print(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace lockstep::report
