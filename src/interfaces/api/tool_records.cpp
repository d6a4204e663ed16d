#include "interfaces/api/tool_records.h"

#include "support/error.h"
#include "tools/check/records/collect.h"
#include "tools/factory/factory.h"

namespace lockstep::api {

std::unique_ptr<engine::DeviceObserver> ToolRecords::makeObserver(
    const device::Settings& settings) {
  if (tool_ == Tool::None) return tools::makeTool(settings);
  const RecordSink keep = [this](const std::string& line) {
    const std::scoped_lock lock(mutex_);
    tool_ == Tool::Check ? lines_.push_back(line) : collector_.add(line);
  };
  return tools::makeTool(tool_ == Tool::Check ? "check" : "profile", keep);
}

CheckReport ToolRecords::check() const {
  if (tool_ != Tool::Check) fail("check() needs a device that was made with Tool::Check");
  const std::scoped_lock lock(mutex_);
  return check::collectFindings(lines_);
}

Profile ToolRecords::profile() const {
  if (tool_ != Tool::Profile) fail("profile() needs a device that was made with Tool::Profile");
  const std::scoped_lock lock(mutex_);
  return collector_.result().profile;
}

}  // namespace lockstep::api
