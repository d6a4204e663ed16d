#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace lockstep {

/// Of a source, a module or a library.
constexpr uint64_t kLargestFile = uint64_t{2} << 30;

/// Fails on a file of more than `mostBytes`.
std::string readFile(const std::filesystem::path& path, uint64_t mostBytes = kLargestFile);

/// Replaces the file in one step, so that a reader or a failure never leaves part of it. A device
/// or a pipe, such as /dev/stdout, is written in place.
void writeFile(const std::filesystem::path& path, std::string_view contents,
               bool executable = false);

/// A fresh private folder, removed with its contents at the end of the scope.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

  /// After the first, a process can fork, and with the second remove what the child left behind.
  static void shareWithChildren();
  static void removeLeftovers();

 private:
  std::filesystem::path path_;
};

}  // namespace lockstep
