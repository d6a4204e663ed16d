#include "virtual_gpu/device/console.h"

#include "support/messages.h"

namespace lockstep::device {

void Console::print(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

void Console::warn(std::string_view message) { note("{}", message); }

void Console::reportFailure(std::string_view message, std::string_view failedAssertions) {
  std::fputs(std::string(failedAssertions).c_str(), stderr);
  note("error: {}", message);
}

}  // namespace lockstep::device
