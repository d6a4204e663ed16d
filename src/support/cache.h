#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace lockstep {

/// Results kept on disk between runs. The cache is disposable: a missing, damaged or unwritable one
/// costs time and never fails a run. It holds code that will be run, so its entries lie in a
/// subfolder that only its user can enter; where that cannot be had, there is no cache.
class Cache {
 public:
  static constexpr uint64_t kDefaultCapacity = uint64_t{1} << 30;

  /// The user's cache: LOCKSTEP_CACHE, else lockstep in XDG_CACHE_HOME or ~/.cache.
  Cache();

  /// Beyond about `capacity` bytes, the entries that were used longest ago are removed.
  explicit Cache(const std::filesystem::path& folder, uint64_t capacity = kDefaultCapacity);

  /// `key` must hold everything that the result depends on; it may be long.
  std::optional<std::string> load(std::string_view key) const;
  void store(std::string_view key, std::string_view contents) const;

  /// Keeps `contents` as a plain file for another program to read. Empty if that fails.
  std::filesystem::path storeFile(std::string_view contents) const;

  /// Whether a file from storeFile() is still there and intact.
  bool holdsFile(const std::filesystem::path& file) const;

  /// Where the entries lie. Empty when there is no cache.
  const std::filesystem::path& folder() const { return folder_; }

 private:
  bool write(const std::string& name, std::string_view bytes) const;
  void removeOldEntries() const;

  std::filesystem::path folder_;
  uint64_t capacity_;
};

}  // namespace lockstep
