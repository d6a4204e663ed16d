#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace lockstep {

/// Results kept on disk between runs. The cache is disposable: a missing, damaged or unwritable one
/// costs time and never fails a run.
class Cache {
 public:
  /// The user's cache: LOCKSTEP_CACHE, else lockstep in XDG_CACHE_HOME or ~/.cache.
  Cache();
  explicit Cache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// `key` must hold everything that the result depends on; it may be long.
  std::optional<std::string> load(std::string_view key) const;
  void store(std::string_view key, std::string_view contents) const;

  /// Empty when there is no cache.
  const std::filesystem::path& folder() const { return folder_; }

 private:
  std::filesystem::path folder_;
};

}  // namespace lockstep
