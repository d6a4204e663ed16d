#include "support/cache.h"

#include <sys/stat.h>

#include <cstdlib>

#include "support/error.h"
#include "support/files.h"
#include "support/hash.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

// An entry is its contents followed by their hash, which exposes a damaged file.
constexpr size_t kHashLength = 32;

fs::path fromEnvironment(const char* name, const char* below) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? fs::path(value) / below : fs::path();
}

}  // namespace

Cache::Cache() : folder_(fromEnvironment("LOCKSTEP_CACHE", "")) {
  if (folder_.empty()) folder_ = fromEnvironment("XDG_CACHE_HOME", "lockstep");
  if (folder_.empty()) folder_ = fromEnvironment("HOME", ".cache/lockstep");
}

std::optional<std::string> Cache::load(std::string_view key) const {
  if (folder_.empty()) return std::nullopt;
  const fs::path path = folder_ / hashOf(key);
  std::string entry;
  try {
    entry = readFile(path);
  } catch (const Error&) {
    return std::nullopt;
  }
  if (entry.size() < kHashLength) return std::nullopt;
  const std::string expected = entry.substr(entry.size() - kHashLength);
  entry.resize(entry.size() - kHashLength);
  if (hashOf(entry) != expected) return std::nullopt;
  return entry;
}

void Cache::store(std::string_view key, std::string_view contents) const {
  if (folder_.empty()) return;
  std::error_code ignored;
  if (fs::create_directories(folder_, ignored)) ::chmod(folder_.c_str(), 0700);
  try {
    writeFile(folder_ / hashOf(key), std::string(contents) + hashOf(contents));
  } catch (const Error&) {
    return;
  }
}

}  // namespace lockstep
