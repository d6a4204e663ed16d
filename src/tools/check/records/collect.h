#pragma once

#include <map>
#include <set>

#include "tools/check/records/records.h"
#include "tools/check/records/suppressions.h"

namespace lockstep::check {

/// Makes one finding of all those of one kind at the same lines.
class Collector {
 public:
  explicit Collector(bool withLeaks = false, Suppressions suppressions = Suppressions())
      : withLeaks_(withLeaks), suppressions_(std::move(suppressions)) {}

  /// For one run, whose files of host code must still exist. A later run adds only what is new.
  void add(std::span<const std::string> lines, uint64_t seed = 0);
  void add(Finding finding);
  CheckReport report() const;

 private:
  using Identity = std::set<std::string>;

  void add(FindingRecord record, size_t firstOfRun);
  void note(const std::string& message);

  bool withLeaks_;
  Suppressions suppressions_;
  CheckReport report_;
  std::map<Identity, size_t> positions_;
  std::set<Identity> hidden_;
};

/// Of one run.
CheckReport collectFindings(std::span<const std::string> lines);

}  // namespace lockstep::check
