#include "support/records.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>

#include "support/files.h"
#include "support/messages.h"
#include "support/text.h"

namespace lockstep {
namespace {

constexpr const char* kFileName = "records";

}  // namespace

void appendRecord(const std::filesystem::path& folder, std::string_view line) {
  const std::string whole = std::string(line) + "\n";
  const int file =
      ::open((folder / kFileName).c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0 || ::write(file, whole.data(), whole.size()) != std::ssize(whole)) {
    note("error: cannot write to {}: {}; the report will be incomplete", folder.string(),
         std::strerror(errno));
  }
  if (file >= 0) ::close(file);
}

std::vector<std::string> readRecords(const std::filesystem::path& folder) {
  if (!std::filesystem::exists(folder / kFileName)) return {};
  const std::string text = readFile(folder / kFileName);
  const std::vector<std::string_view> lines = split(text, '\n');
  return {lines.begin(), lines.end() - 1};
}

}  // namespace lockstep
