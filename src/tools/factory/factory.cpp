#include "tools/factory/factory.h"

#include "support/error.h"
#include "tools/check/checker.h"
#include "tools/debug/debugger.h"
#include "tools/profile/profiler.h"

namespace lockstep::tools {

namespace {

std::unique_ptr<engine::DeviceObserver> makeTool(std::string_view name, RecordSink sink,
                                                 bool showsProgress,
                                                 check::CheckerOptions options) {
  if (name.empty()) return nullptr;
  if (name == "profile")
    return profile::makeProfiler(std::move(sink), showsProgress, std::move(options.kernels));
  if (name == "check") return check::makeChecker(std::move(sink), std::move(options));
  fail("there is no tool '{}'", name);
}

}  // namespace

std::unique_ptr<engine::DeviceObserver> makeTool(std::string_view name, RecordSink sink) {
  return makeTool(name, std::move(sink), /*showsProgress=*/false, {});
}

std::unique_ptr<engine::DeviceObserver> makeTool(const device::Settings& settings,
                                                 bool watchesHost) {
  if (settings.records.empty()) return nullptr;
  const RecordSink sink = [folder = settings.records](const std::string& line) {
    appendRecord(folder, line);
  };
  check::CheckerOptions options{.kernels = settings.kernels,
                                .hasSchedule = settings.schedule != 0,
                                .watchesHost = watchesHost};
  if (settings.isDebugged())
    return debug::makeDebugger(settings.records,
                               settings.isChecked() ? std::optional(options) : std::nullopt);
  return makeTool(settings.tool, sink, /*showsProgress=*/true, std::move(options));
}

}  // namespace lockstep::tools
