// What a cached result depends on besides its key: the files that the tool read, and the absence of
// files that it would have read instead.
#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::compiler {

struct Dependencies {
  std::set<std::string> files;
  /// Folders that were searched, besides those that hold `files`.
  std::set<std::string> folders;
  /// Paths that were asked after, and perhaps not found.
  std::set<std::string> probes;
};

/// The prerequisites of the first rule of a makefile that clang or lld wrote.
std::set<std::string> parseDependencyFile(std::string_view text);

/// Adds the probes of `__has_include`. False if the result must not be cached: a file changed after
/// the tool started, cannot be read, or asks for the date or time.
bool completeDependencies(Dependencies& dependencies,
                          std::chrono::system_clock::time_point started);

/// The file system as one build sees it: each file and folder is read once. Thread-safe.
class FileSnapshot {
 public:
  /// Equal only while the files have the same contents, and no file that could hide one of them or
  /// answer a probe has come or gone.
  std::string fingerprint(const Dependencies& dependencies);

 private:
  using Names = std::set<std::string, std::less<>>;
  struct Entry {
    std::string name;
    bool mayBeFolder;
  };

  const std::string& contentsHash(const std::string& file);
  const std::vector<Entry>& listing(const std::string& folder);
  void findCandidates(const std::string& folder, const Names& names, unsigned depth, Names& found);

  std::mutex mutex_;
  std::map<std::string, std::string> hashes_;
  std::map<std::string, std::vector<Entry>> listings_;
};

}  // namespace lockstep::compiler
