#pragma once

#include <functional>
#include <optional>
#include <string>

namespace lockstep::cli {

/// Runs `command` in a child process and gives its exit status, in both processes. However the
/// child ends, no scratch folder stays; after an interrupt, a crash or `timeoutSeconds`, neither
/// does any process that it started. For a program's only thread.
int supervise(const std::function<int(const std::string& stopRequests)>& command,
              std::optional<double> timeoutSeconds = {});

/// In the child: whether the time is up, which the supervisor has then said.
bool hasTimedOut(const std::string& stopRequests);

}  // namespace lockstep::cli
