#pragma once

#include <map>
#include <set>
#include <tuple>

#include "support/records.h"
#include "tools/check/records/records.h"

namespace lockstep::check {

/// Sends each finding when it first arises, so that a crash cannot lose it, and counts the rest.
class Reporter {
 public:
  /// Tells one finding from another: its kind, and usually the origins of its two sides.
  using Key = std::tuple<FindingKind, uint32_t, uint32_t>;

  explicit Reporter(RecordSink sink) : sink_(std::move(sink)) {}

  /// `describe` gives a FindingRecord, and is called only the first time.
  template <class Describe>
  void report(const Key& key, uint64_t count, Describe describe) {
    if (!countAgain(key, count)) add(key, count, describe());
  }

  /// False if there has been no such finding.
  bool countAgain(const Key& key, uint64_t count);

  bool hasReported(uint32_t origin) const;

  /// Sends the counts that have built up. A later launch describes its findings afresh.
  void flush();

  /// Tells the user what could not be checked.
  void note(const std::string& message);

 private:
  void add(const Key& key, uint64_t count, FindingRecord record);

  RecordSink sink_;
  std::map<Key, FindingRecord> known_;
  std::set<std::string> notes_;
};

}  // namespace lockstep::check
