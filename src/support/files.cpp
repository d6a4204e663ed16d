#include "support/files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "support/error.h"
#include "support/file_descriptor.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void failWithErrno(std::string_view action, const fs::path& path, int code = errno) {
  fail("cannot {} '{}': {}", action, path.string(), std::generic_category().message(code));
}

bool writeAndClose(FileDescriptor file, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t written = ::write(file.get(), contents.data(), contents.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) contents.remove_prefix(written);
  }
  return file.close();
}

}  // namespace

std::string readFile(const fs::path& path) {
  const FileDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) failWithErrno("read", path);
  std::string contents;
  std::array<char, 65536> chunk;
  for (;;) {
    const ssize_t count = ::read(file.get(), chunk.data(), chunk.size());
    if (count == 0) return contents;
    if (count < 0 && errno != EINTR) failWithErrno("read", path);
    if (count > 0) contents.append(chunk.data(), count);
  }
}

void writeFile(const fs::path& path, std::string_view contents, bool executable) {
  struct stat status{};
  const bool exists = ::stat(path.c_str(), &status) == 0;
  if (exists && !S_ISREG(status.st_mode)) {
    FileDescriptor file(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file || !writeAndClose(std::move(file), contents)) failWithErrno("write", path);
    return;
  }

  // Renaming over a symbolic link would replace the link instead of the file.
  std::error_code error;
  fs::path destination = exists ? fs::canonical(path, error) : path;
  if (error) destination = path;
  static std::atomic<unsigned> serial;
  const fs::path draft =
      destination.parent_path() / fmt::format(".lockstep-{}-{}.tmp", ::getpid(), serial++);
  FileDescriptor file(
      ::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, executable ? 0777 : 0666));
  if (!file) failWithErrno("write", path);
  if (!writeAndClose(std::move(file), contents) ||
      ::rename(draft.c_str(), destination.c_str()) != 0) {
    const int code = errno;
    ::unlink(draft.c_str());
    failWithErrno("write", path, code);
  }
}

TemporaryFolder::TemporaryFolder() {
  const char* chosen = std::getenv("TMPDIR");
  const fs::path parent = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  std::string name = fs::absolute(parent / "lockstep-XXXXXX").string();
  if (::mkdtemp(name.data()) == nullptr) failWithErrno("create a folder in", parent);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace lockstep
