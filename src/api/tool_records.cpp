#include "api/tool_records.h"

#include "check/checker.h"
#include "profile/collect.h"
#include "profile/profiler.h"
#include "report/findings.h"
#include "support/error.h"
#include "support/process.h"

namespace lockstep::api {

std::unique_ptr<device::Observer> ToolRecords::makeObserver() {
  const RecordSink keep = [this](const std::string& line) {
    const std::scoped_lock lock(mutex_);
    lines_.push_back(line);
  };
  if (tool_ == Tool::Check) return check::makeChecker(keep);
  if (tool_ == Tool::Profile) return profile::makeProfiler(keep);

  const std::string name = environmentVariable(kToolVariable);
  const RecordSink passOn = [folder = environmentVariable(kRecordsVariable)](const auto& line) {
    appendRecord(folder, line);
  };
  if (name == "check") return check::makeChecker(passOn);
  if (name == "profile") return profile::makeProfiler(passOn, /*showsProgress=*/true);
  return nullptr;
}

CheckReport ToolRecords::check() const {
  if (tool_ != Tool::Check) fail("check() needs a device that was made with Tool::Check");
  const std::scoped_lock lock(mutex_);
  return report::collectFindings(lines_, /*withLeaks=*/false);
}

Profile ToolRecords::profile() const {
  if (tool_ != Tool::Profile) fail("profile() needs a device that was made with Tool::Profile");
  const std::scoped_lock lock(mutex_);
  return profile::collect(lines_).profile;
}

}  // namespace lockstep::api
