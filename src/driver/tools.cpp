#include "driver/tools.h"

#include <cstdlib>
#include <mutex>

#include "driver/api_error.h"
#include "profile/profiler.h"
#include "support/error.h"
#include "support/records.h"

namespace lockstep::driver {
namespace {

std::unique_ptr<device::Observer> makeTool(std::string_view name, const RecordSink& sink) {
  if (name == "profile") return profile::makeProfiler(sink, /*showsProgress=*/true);
  fail("there is no tool '{}'", name);
}

/// What cuLockstepUseTool has asked for.
struct Request {
  std::mutex mutex;
  std::unique_ptr<device::Observer> tool;
  bool tooLate = false;
};

Request& request() {
  static Request only;
  return only;
}

}  // namespace

std::unique_ptr<device::Observer> makeObserver() {
  const std::scoped_lock lock(request().mutex);
  request().tooLate = true;
  if (request().tool) return std::move(request().tool);
  const char* name = std::getenv(kToolVariable);
  const char* folder = std::getenv(kRecordsVariable);
  if (name == nullptr || folder == nullptr) return nullptr;
  return makeTool(name, [path = std::filesystem::path(folder)](const std::string& line) {
    appendRecord(path, line);
  });
}

/// For the C++ API, before cuInit: has the tool `name` watch this process, and give its records to
/// `receive`, from any thread. Those of a launch have arrived when it has been waited for.
extern "C" __attribute__((visibility("default"))) CUresult cuLockstepUseTool(
    const char* name, void (*receive)(void* context, const char* record), void* context) {
  return guarded([&] {
    require(name != nullptr && receive != nullptr);
    const std::scoped_lock lock(request().mutex);
    require(!request().tooLate, CUDA_ERROR_NOT_PERMITTED);
    request().tool =
        makeTool(name, [=](const std::string& line) { receive(context, line.c_str()); });
  });
}

}  // namespace lockstep::driver
