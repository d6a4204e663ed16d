#include "interfaces/driver/callers.h"

#include "interfaces/driver/driver.h"

namespace lockstep::driver {
namespace {

std::atomic<SourceLocation (*)()> theFinder = nullptr;

}  // namespace

void findCallersWith(SourceLocation (*find)()) { theFinder = find; }

SourceLocation findCaller() {
  const auto find = theFinder.load();
  return find != nullptr ? find() : SourceLocation{};
}

SourceLocation findCallerForTool() {
  return theDevice().observer() != nullptr ? findCaller() : SourceLocation{};
}

}  // namespace lockstep::driver
