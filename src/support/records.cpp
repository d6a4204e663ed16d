#include "support/records.h"

#include <fcntl.h>
#include <unistd.h>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFileName = "records";

/// Marks the folder once a record is lost. Unlike a file, it can be set on a full disk.
constexpr fs::perms kIncomplete = fs::perms::sticky_bit;

}  // namespace

void appendRecord(const fs::path& folder, std::string_view line) {
  const std::string whole = std::string(line) + "\n";
  const int file =
      ::open((folder / kFileName).c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0 || ::write(file, whole.data(), whole.size()) != std::ssize(whole)) {
    std::error_code ignored;
    fs::permissions(folder, kIncomplete, fs::perm_options::add, ignored);
  }
  if (file >= 0) ::close(file);
}

std::vector<std::string> takeRecords(const fs::path& folder) {
  if ((fs::status(folder).permissions() & kIncomplete) != fs::perms::none) {
    fail(
        "there is no report, since part of it could not be written to '{}'; make room there, or "
        "set TMPDIR",
        folder.string());
  }
  if (!fs::exists(folder / kFileName)) return {};
  // A process that still runs then starts a new file.
  const fs::path taken = folder / "taken";
  fs::rename(folder / kFileName, taken);
  const std::string text = readFile(taken, UINT64_MAX);
  fs::remove(taken);
  const std::vector<std::string_view> lines = split(text, '\n');
  return {lines.begin(), lines.end() - 1};
}

}  // namespace lockstep
