#include "tools/check/reporter.h"

namespace lockstep::check {

bool Reporter::countAgain(const Key& key, uint64_t count) {
  const auto found = known_.find(key);
  if (found != known_.end()) found->second.finding.count += count;
  return found != known_.end();
}

void Reporter::add(const Key& key, uint64_t count, FindingRecord record) {
  record.finding.kind = std::get<FindingKind>(key);
  record.finding.count = count;
  sink_(toLine(record));
  record.finding.count = 0;
  known_.emplace(key, std::move(record));
}

bool Reporter::hasReported(uint32_t origin) const {
  return known_.contains({FindingKind::OutOfBounds, origin, 0}) ||
         known_.contains({FindingKind::UseAfterFree, origin, 0});
}

void Reporter::flush() {
  for (const auto& [key, record] : known_) {
    if (record.finding.count != 0) sink_(toLine(record));
  }
  known_.clear();
}

void Reporter::note(const std::string& message) {
  if (notes_.insert(message).second)
    sink_(toLine({.finding = {.message = message}, .isNote = true}));
}

}  // namespace lockstep::check
