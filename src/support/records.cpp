#include "support/records.h"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>

#include "support/error.h"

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

void takeRecords(const fs::path& folder, const RecordSink& sink) {
  if ((fs::status(folder).permissions() & kIncomplete) != fs::perms::none) {
    fail(
        "there is no report, since part of it could not be written to '{}'; make room there, or "
        "set TMPDIR",
        folder.string());
  }
  if (!fs::exists(folder / kFileName)) return;
  // A process that still runs then starts a new file.
  const fs::path taken = folder / "taken";
  fs::rename(folder / kFileName, taken);
  std::ifstream file(taken, std::ios::binary);
  fs::remove(taken);
  for (std::string line; std::getline(file, line) && !file.eof();) sink(line);
  if (!file.eof()) fail("cannot read '{}'", taken.string());
}

std::vector<std::string> takeRecords(const fs::path& folder) {
  std::vector<std::string> lines;
  takeRecords(folder, [&](const std::string& line) { lines.push_back(line); });
  return lines;
}

}  // namespace lockstep
