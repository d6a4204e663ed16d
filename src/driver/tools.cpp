#include "driver/tools.h"

#include <unistd.h>

#include <cstdlib>

#include "check/checker.h"
#include "profile/profiler.h"
#include "support/error.h"
#include "support/records.h"

namespace lockstep::driver {
namespace {

std::unique_ptr<device::Observer> makeTool(std::string_view name, const RecordSink& sink) {
  if (name == "profile") return profile::makeProfiler(sink, /*showsProgress=*/true);
  if (name == "check") return check::makeChecker(sink);
  fail("there is no tool '{}'", name);
}

/// The driver, which owns the tool, is never destroyed.
device::Observer* theTool = nullptr;
pid_t toolsProcess = 0;

/// Runs after the destructors of the program's static objects, which may still free memory.
[[gnu::destructor]] void endProcess() {
  if (theTool != nullptr && ::getpid() == toolsProcess) theTool->processEnds();
}

}  // namespace

std::unique_ptr<device::Observer> makeObserver() {
  const char* name = std::getenv(kToolVariable);
  const char* folder = std::getenv(kRecordsVariable);
  if (name == nullptr || folder == nullptr) return nullptr;
  return makeTool(name, [path = std::filesystem::path(folder)](const std::string& line) {
    appendRecord(path, line);
  });
}

void tellToolAtExit(device::Observer* tool) {
  theTool = tool;
  toolsProcess = ::getpid();
}

}  // namespace lockstep::driver
