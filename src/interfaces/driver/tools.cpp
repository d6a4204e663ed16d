#include "interfaces/driver/tools.h"

#include <unistd.h>

#include <cstdlib>

#include "interfaces/driver/driver.h"
#include "support/error.h"
#include "support/records.h"
#include "tools/check/checker.h"
#include "tools/profile/profiler.h"

namespace lockstep::driver {
namespace {

std::unique_ptr<engine::DeviceObserver> makeTool(std::string_view name,
                                                 const std::filesystem::path& records) {
  const RecordSink sink = [records](const std::string& line) { appendRecord(records, line); };
  if (name == "profile") return profile::makeProfiler(sink, /*showsProgress=*/true);
  if (name == "check") return check::makeChecker(sink);
  fail("there is no tool '{}'", name);
}

/// The driver, which owns the tool, is never destroyed.
engine::DeviceObserver* theTool = nullptr;
pid_t toolsProcess = 0;

/// Runs after the destructors of the program's static objects, which may still free memory.
[[gnu::destructor]] void endProcess() {
  if (theTool != nullptr && ::getpid() == toolsProcess) theTool->processEnds();
}

}  // namespace

std::unique_ptr<engine::DeviceObserver> makeObserver() {
  const char* name = std::getenv(kToolVariable);
  const char* folder = std::getenv(kRecordsVariable);
  if (name == nullptr || folder == nullptr) return nullptr;
  return makeTool(name, folder);
}

void replaceTool(std::string_view name, const std::filesystem::path& records) {
  device::Device& device = driver().device;
  device.replaceObserver(name.empty() ? nullptr : makeTool(name, records));
  tellToolAtExit(device.observer());
}

void tellToolAtExit(engine::DeviceObserver* tool) {
  theTool = tool;
  toolsProcess = ::getpid();
}

}  // namespace lockstep::driver
