#pragma once

#include <functional>
#include <thread>

namespace lockstep::device {

/// Starts a thread that receives none of the program's signals. `name` has at most 15 characters.
std::jthread startThread(const char* name, std::function<void()> body);
std::jthread startThread(const char* name, std::function<void(const std::stop_token&)> body);

}  // namespace lockstep::device
