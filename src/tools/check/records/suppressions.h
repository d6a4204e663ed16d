// Findings that are known and let pass. docs/check.md gives the format.
#pragma once

#include <filesystem>
#include <span>

#include "lockstep/check.h"

namespace lockstep::check {

class Suppressions {
 public:
  /// With our own file, and those of LOCKSTEP_SUPPRESSIONS. Fails at the first wrong line.
  explicit Suppressions(std::span<const std::string> files = {});

  /// `places` are those where it happened.
  bool hide(const Finding& finding, std::span<const FindingPlace> places) const;

 private:
  struct Rule {
    std::string kind;
    std::vector<std::pair<std::string, std::string>> conditions = {};  ///< Names and patterns.
  };

  void read(const std::filesystem::path& file);

  std::vector<Rule> rules_;
};

}  // namespace lockstep::check
