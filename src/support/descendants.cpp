#include "support/descendants.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

/// From "pid (name) state parent ...", where the name may hold anything. None if it has ended.
std::optional<pid_t> parentOf(const fs::path& process) {
  try {
    const std::string status = readFile(process / "stat");
    const auto fields = split(std::string_view(status).substr(status.rfind(')') + 1), ' ');
    if (fields.size() < 3 || fields[1] == "Z") return std::nullopt;
    return parseInteger<pid_t>(fields[2]);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::vector<pid_t> listDescendants(std::span<const pid_t> except) {
  std::map<pid_t, std::vector<pid_t>> children;
  std::error_code error;
  for (fs::directory_iterator entry("/proc", error), end; !error && entry != end;
       entry.increment(error)) {
    const std::optional<pid_t> process = parseInteger<pid_t>(entry->path().filename().string());
    if (!process || std::ranges::count(except, *process) != 0) continue;
    if (const auto parent = parentOf(entry->path())) children[*parent].push_back(*process);
  }
  std::vector<pid_t> found = children[::getpid()];
  for (size_t index = 0; index < found.size(); ++index) {
    const std::vector<pid_t>& more = children[found[index]];
    found.insert(found.end(), more.begin(), more.end());
  }
  return found;
}

}  // namespace lockstep
