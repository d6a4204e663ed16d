#include "interfaces/cli/debug/adapter_stream.h"

#include "interfaces/cli/console.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::cli {
namespace {

constexpr std::string_view kLength = "Content-Length:";
constexpr std::string_view kHeaderEnd = "\r\n\r\n";
constexpr size_t kLongestHeader = 1024;
constexpr size_t kLongestMessage = 16 << 20;
constexpr int kDeepest = 64;

}  // namespace

bool AdapterStream::readMore() {
  std::array<char, 16384> bytes;
  const ssize_t count = ::read(STDIN_FILENO, bytes.data(), bytes.size());
  if (count > 0) received_.append(bytes.data(), count);
  return count > 0;
}

std::optional<debug::Json> AdapterStream::receive() {
  while (!contains(received_, kHeaderEnd) && received_.size() < kLongestHeader) {
    if (readMore()) continue;
    if (received_.empty()) return std::nullopt;
    break;
  }
  const size_t end = received_.find(kHeaderEnd);
  std::optional<size_t> length;
  for (const std::string_view line : split(std::string_view(received_).substr(0, end), '\n')) {
    if (line.starts_with(kLength)) length = parseInteger<size_t>(trim(line.substr(kLength.size())));
  }
  if (end == std::string::npos || !length || *length > kLongestMessage)
    fail(
        "--dap expects the Debug Adapter Protocol on standard input, with at most 16 MiB in a "
        "message");
  received_.erase(0, end + kHeaderEnd.size());
  while (received_.size() < *length) {
    if (!readMore()) return std::nullopt;
  }
  const auto isShallow = [](int depth, debug::Json::parse_event_t, const debug::Json&) {
    return depth < kDeepest;
  };
  debug::Json message = debug::Json::parse(std::string_view(received_).substr(0, *length),
                                           isShallow, /*allow_exceptions=*/false);
  received_.erase(0, *length);
  if (!message.is_object()) fail("--dap has received a message that is no JSON object");
  return message;
}

void AdapterStream::send(debug::Json message) {
  message["seq"] = ++sent_;
  const std::string text = debug::print(message);
  printOutput(fmt::format("{} {}{}{}", kLength, text.size(), kHeaderEnd, text));
}

}  // namespace lockstep::cli
