#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace lockstep {

std::string readFile(const std::filesystem::path& path);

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

 private:
  std::filesystem::path path_;
};

}  // namespace lockstep
