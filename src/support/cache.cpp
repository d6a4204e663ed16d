#include "support/cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "support/error.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

// An entry is its contents followed by their hash, which exposes a damaged file.
constexpr size_t kHashLength = 32;

fs::path usersCacheFolder() {
  for (const auto& [variable, below] : {std::pair{"LOCKSTEP_CACHE", ""},
                                        {"XDG_CACHE_HOME", "lockstep"},
                                        {"HOME", ".cache/lockstep"}}) {
    const fs::path value = environmentVariable(variable);
    if (!value.empty()) return value / below;
  }
  return {};
}

fs::path privateFolderIn(const fs::path& parent) {
  if (parent.empty()) return {};
  std::error_code ignored;
  const fs::path folder = fs::absolute(parent, ignored) / fmt::format("entries-{}", ::geteuid());
  fs::create_directories(parent, ignored);
  ::mkdir(folder.c_str(), S_IRWXU);
  struct stat status{};
  const bool ours = ::lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
                    status.st_uid == ::geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
  return ours ? folder : fs::path();
}

std::optional<std::string> readAndMarkUsed(const fs::path& path) {
  if (::utimensat(AT_FDCWD, path.c_str(), nullptr, 0) != 0 && errno == ENOENT) return std::nullopt;
  try {
    return readFile(path);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

Cache::Cache() : Cache(usersCacheFolder()) {}

Cache::Cache(const fs::path& folder, uint64_t capacity)
    : folder_(privateFolderIn(folder)), capacity_(capacity) {}

std::optional<std::string> Cache::load(std::string_view key) const {
  if (folder_.empty()) return std::nullopt;
  std::optional<std::string> entry = readAndMarkUsed(folder_ / hashOf(key));
  if (!entry || entry->size() < kHashLength) return std::nullopt;
  const std::string expected = entry->substr(entry->size() - kHashLength);
  entry->resize(entry->size() - kHashLength);
  if (hashOf(*entry) != expected) return std::nullopt;
  return entry;
}

void Cache::store(std::string_view key, std::string_view contents) const {
  write(hashOf(key), std::string(contents) + hashOf(contents));
}

fs::path Cache::storeFile(std::string_view contents) const {
  const std::string name = hashOf(contents) + ".file";
  return write(name, contents) ? folder_ / name : fs::path();
}

bool Cache::holdsFile(const fs::path& file) const {
  if (file.parent_path() != folder_) return false;
  const std::optional<std::string> contents = readAndMarkUsed(file);
  return contents && hashOf(*contents) == file.stem();
}

bool Cache::write(const std::string& name, std::string_view bytes) const {
  if (folder_.empty()) return false;
  // Sizing up the folder is slow, so of the small entries only one in 16 pays for it.
  if (name.front() == '0' || bytes.size() > capacity_ / 1024) removeOldEntries();
  try {
    writeFile(folder_ / name, bytes);
    return true;
  } catch (const Error&) {
    return false;
  }
}

void Cache::removeOldEntries() const {
  struct Entry {
    std::pair<time_t, long> lastUse;
    uint64_t size;
    fs::path path;
  };
  std::vector<Entry> entries;
  uint64_t total = 0;
  std::error_code error;
  for (fs::directory_iterator file(folder_, error), end; !error && file != end;
       file.increment(error)) {
    struct stat status{};
    if (::lstat(file->path().c_str(), &status) != 0) continue;
    entries.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                       static_cast<uint64_t>(status.st_size),
                       file->path()});
    total += status.st_size;
  }
  if (total <= capacity_) return;
  std::ranges::sort(entries, {}, &Entry::lastUse);
  for (const Entry& entry : entries) {
    if (total <= capacity_ / 4 * 3) break;
    ::unlink(entry.path.c_str());
    total -= entry.size;
  }
}

}  // namespace lockstep
