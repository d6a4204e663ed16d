#include "tools/check/memory/variables.h"

#include <fmt/core.h>
#include "support/kernel_names.h"

namespace lockstep::check {

void Variables::declare(uint32_t offset, const Variable& variable) {
  if (last_ == std::pair(offset, variable)) return;
  last_ = {offset, variable};
  const auto known = variables_.find(offset);
  if (known != variables_.end() && known->second.size == variable.size) {
    known->second = variable;
    return;
  }
  if (const auto earlier = around(offset)) variables_.erase(earlier->first);
  variables_.erase(variables_.lower_bound(offset),
                   variables_.lower_bound(offset + variable.size + variable.redZone));
  variables_[offset] = variable;
}

std::optional<std::pair<uint32_t, Variables::Variable>> Variables::around(uint32_t offset) const {
  const auto next = variables_.upper_bound(offset);
  if (next == variables_.begin()) return std::nullopt;
  const auto& [start, variable] = *std::prev(next);
  if (offset - start >= variable.size + variable.redZone) return std::nullopt;
  return std::pair(start, variable);
}

std::string describeVariable(uint32_t size, const std::string& symbol) {
  std::string name = demangle(symbol);
  if (const size_t colons = name.rfind("::"); colons != std::string::npos)
    name.erase(0, colons + 2);
  return name.empty() ? fmt::format("a {}-byte variable", size)
                      : fmt::format("the {}-byte variable '{}'", size, name);
}

}  // namespace lockstep::check
