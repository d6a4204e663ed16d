#include "tools/factory/factory.h"

#include "support/error.h"
#include "tools/check/checker.h"
#include "tools/profile/profiler.h"

namespace lockstep::tools {

std::unique_ptr<engine::DeviceObserver> makeTool(std::string_view name, RecordSink sink,
                                                 bool showsProgress) {
  if (name.empty()) return nullptr;
  if (name == "profile") return profile::makeProfiler(std::move(sink), showsProgress);
  if (name == "check") return check::makeChecker(std::move(sink));
  fail("there is no tool '{}'", name);
}

std::unique_ptr<engine::DeviceObserver> makeTool(const device::Settings& settings) {
  if (settings.records.empty()) return nullptr;
  const RecordSink sink = [folder = settings.records](const std::string& line) {
    appendRecord(folder, line);
  };
  return makeTool(settings.tool, sink, /*showsProgress=*/true);
}

}  // namespace lockstep::tools
