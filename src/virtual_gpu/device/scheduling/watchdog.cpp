#include "virtual_gpu/device/scheduling/watchdog.h"

#include <condition_variable>
#include <cstdio>

#include "support/stop_requests.h"
#include "virtual_gpu/device/context.h"
#include "virtual_gpu/device/scheduling/threads.h"

namespace lockstep::device {
namespace {

using namespace std::chrono_literals;

constexpr auto kInterval = 100ms;

/// A program that catches Ctrl-C may want the results of the work in hand.
constexpr auto kGraceAfterInterrupt = 1s;
constexpr auto kTimeToStop = 10s;

void watch(Context& context, StopListener listener, const std::stop_token& ending) {
  Scheduler& scheduler = context.device().scheduler();
  std::mutex mutex;
  std::condition_variable_any never;
  std::unique_lock lock(mutex);
  while (!never.wait_for(lock, ending, kInterval, [&] { return ending.stop_requested(); })) {
    const std::optional<StopRequest> request = listener.poll();
    if (!request) continue;
    const JobPointer work = context.markAllWork();
    if (request == StopRequest::Interrupt &&
        scheduler.waitUntil(*work, Clock::now() + kGraceAfterInterrupt)) {
      continue;
    }
    context.fail(Failure::Stopped);
    scheduler.waitUntil(*work, Clock::now() + kTimeToStop);
    // The process is about to be killed.
    context.flushPrintedText();
    std::fflush(stdout);
    return;
  }
}

}  // namespace

std::jthread startWatchdog(Context& context) {
  std::optional<StopListener> listener =
      StopListener::open(context.device().settings().stopRequests);
  if (!listener) return {};
  const auto shared = std::make_shared<StopListener>(*std::move(listener));
  return startThread("lockstep watch", [&context, shared](const std::stop_token& ending) {
    watch(context, std::move(*shared), ending);
  });
}

}  // namespace lockstep::device
