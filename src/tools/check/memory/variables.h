#pragma once

#include <map>
#include <optional>
#include <string>

namespace lockstep::check {

/// The variables in shared or in local memory that a build for `check` has declared.
class Variables {
 public:
  struct Variable {
    uint32_t size = 0;
    uint32_t redZone = 0;
    uint64_t nameAddress = 0;

    bool operator==(const Variable&) const = default;
  };

  /// Replaces those that it overlaps.
  void declare(uint32_t offset, const Variable& variable);

  /// The one whose bytes or red zone hold `offset`, with its own offset.
  std::optional<std::pair<uint32_t, Variable>> around(uint32_t offset) const;

 private:
  std::map<uint32_t, Variable> variables_;
  std::optional<std::pair<uint32_t, Variable>> last_;  ///< Each lane declares the same.
};

/// As in "the 64-byte variable 'tile'", from the symbol that the compiler gave it.
std::string describeVariable(uint32_t size, const std::string& symbol);

}  // namespace lockstep::check
