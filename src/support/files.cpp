#include "support/files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <random>
#include <system_error>

#include "support/error.h"
#include "support/file_descriptor.h"
#include "support/text.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

/// A device such as /dev/zero never ends.
constexpr uint64_t kMostFromDevice = uint64_t{64} << 20;

[[noreturn]] void failWithErrno(std::string_view action, const fs::path& path, int code = errno) {
  fail("cannot {} '{}': {}", action, path.string(), std::generic_category().message(code));
}

bool writeAll(const FileDescriptor& file, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t written = ::write(file.get(), contents.data(), contents.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) contents.remove_prefix(written);
  }
  return true;
}

/// Unlike a process's number, this differs between containers that share a folder.
const std::string& ownName() {
  // Never destroyed, since the JIT may store code while the program exits.
  static const auto& name =
      *new std::string(fmt::format("lockstep-{:08x}", std::random_device()()));
  return name;
}

/// Where the file system allows, the draft has no name until it is whole, so that a process that
/// is killed leaves nothing.
bool writeDraft(const fs::path& draft, std::string_view contents, mode_t mode) {
  const fs::path folder = draft.has_parent_path() ? draft.parent_path() : ".";
  FileDescriptor file(::open(folder.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode));
  if (file) {
    if (!writeAll(file, contents)) return false;
    const std::string handle = fmt::format("/proc/self/fd/{}", file.get());
    if (::linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, draft.c_str(), AT_SYMLINK_FOLLOW) == 0) {
      return file.close();
    }
  }
  file = FileDescriptor(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  return file && writeAll(file, contents) && file.close();
}

/// A name such as /dev/stdout may lead to a log file, which must be continued and not replaced.
std::optional<int> descriptorNamedBy(std::string_view path) {
  if (path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
    if (path.starts_with(folder)) return parseInteger<int>(path.substr(folder.size()));
  }
  return std::nullopt;
}

fs::path temporaryRoot() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

}  // namespace

std::string readFile(const fs::path& path, uint64_t mostBytes) {
  const FileDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) failWithErrno("read", path);
  const auto requireRoom = [&](uint64_t size) {
    if (size <= mostBytes) return;
    fail("cannot read '{}': it is larger than the limit of {} MiB", path.string(), mostBytes >> 20);
  };
  std::string contents;
  if (struct stat status{}; ::fstat(file.get(), &status) == 0) {
    if (S_ISCHR(status.st_mode)) mostBytes = std::min(mostBytes, kMostFromDevice);
    requireRoom(status.st_size);
    contents.reserve(status.st_size);
  }
  std::array<char, 65536> chunk;
  for (;;) {
    const ssize_t count = ::read(file.get(), chunk.data(), chunk.size());
    if (count == 0) return contents;
    if (count < 0 && errno != EINTR) failWithErrno("read", path);
    if (count < 0) continue;
    requireRoom(contents.size() + count);
    contents.append(chunk.data(), count);
  }
}

void writeFile(const fs::path& path, std::string_view contents, bool executable) {
  struct stat status{};
  const bool exists = ::stat(path.c_str(), &status) == 0;
  const std::optional<int> descriptor = descriptorNamedBy(path.native());
  if (descriptor || (exists && !S_ISREG(status.st_mode))) {
    FileDescriptor file(descriptor ? ::fcntl(*descriptor, F_DUPFD_CLOEXEC, 0)
                                   : ::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file || !writeAll(file, contents) || !file.close()) failWithErrno("write", path);
    return;
  }

  // Renaming over a symbolic link would replace the link instead of the file.
  std::error_code error;
  fs::path destination = exists ? fs::canonical(path, error) : path;
  if (error) destination = path;
  static std::atomic<unsigned> serial;
  const fs::path draft =
      destination.parent_path() / fmt::format(".{}-{}-{}.tmp", ownName(), ::getpid(), serial++);
  // A file that was private stays so.
  const mode_t mode = executable ? 0777 : exists ? status.st_mode & 0666 : 0666;
  if (!writeDraft(draft, contents, mode) || ::rename(draft.c_str(), destination.c_str()) != 0) {
    const int code = errno;
    ::unlink(draft.c_str());
    failWithErrno("write", path, code);
  }
}

TemporaryFolder::TemporaryFolder() {
  const fs::path parent = temporaryRoot();
  std::string name = fs::absolute(parent / (ownName() + "-XXXXXX")).string();
  if (::mkdtemp(name.data()) == nullptr) failWithErrno("create a folder in", parent);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void TemporaryFolder::shareWithChildren() { ownName(); }

void TemporaryFolder::removeLeftovers() {
  std::error_code error, ignored;
  for (fs::directory_iterator entry(temporaryRoot(), error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry->path().filename().string().starts_with(ownName())) fs::remove_all(*entry, ignored);
  }
}

}  // namespace lockstep
