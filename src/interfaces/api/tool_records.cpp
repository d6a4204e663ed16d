#include "interfaces/api/tool_records.h"

#include "support/error.h"
#include "support/process.h"
#include "tools/check/checker.h"
#include "tools/check/records/records.h"
#include "tools/profile/collect.h"
#include "tools/profile/profiler.h"

namespace lockstep::api {

std::unique_ptr<engine::DeviceObserver> ToolRecords::makeObserver() {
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
  return check::collectFindings(lines_, /*withLeaks=*/false);
}

Profile ToolRecords::profile() const {
  if (tool_ != Tool::Profile) fail("profile() needs a device that was made with Tool::Profile");
  const std::scoped_lock lock(mutex_);
  return profile::collect(lines_).profile;
}

}  // namespace lockstep::api
