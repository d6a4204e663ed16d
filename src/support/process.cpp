#include "support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>

#include "support/descendants.h"
#include "support/error.h"
#include "support/file_descriptor.h"
#include "support/held_signals.h"
#include "support/text.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void failToRun(const Command& command, int code) {
  fail("cannot run '{}': {}", command.front(), std::generic_category().message(code));
}

/// Everything that exec takes, prepared beforehand because a forked child may not allocate.
class Invocation {
 public:
  Invocation(Command command, const Environment& changes) : words_(std::move(command)) {
    const bool searched = words_.front().find('/') == std::string::npos;
    const auto found = searched ? findProgram(words_.front()) : fs::path(words_.front());
    if (!found) fail("cannot run '{}': there is no such program on PATH", words_.front());
    program_ = found->string();
    for (char** entry = environ; *entry != nullptr; ++entry) {
      if (!changes.contains(std::string(*entry, std::strcspn(*entry, "=")))) {
        variables_.emplace_back(*entry);
      }
    }
    for (const auto& [name, value] : changes)
      variables_.push_back(fmt::format("{}={}", name, value));
    argv_ = pointersTo(words_);
    envp_ = pointersTo(variables_);
  }
  Invocation(const Invocation&) = delete;
  Invocation& operator=(const Invocation&) = delete;

  const char* program() const { return program_.c_str(); }
  char* const* argv() const { return argv_.data(); }
  char* const* envp() const { return envp_.data(); }

 private:
  static std::vector<char*> pointersTo(std::vector<std::string>& strings) {
    std::vector<char*> pointers(strings.size() + 1);
    for (size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
    return pointers;
  }

  std::string program_;
  std::vector<std::string> words_, variables_;
  std::vector<char*> argv_, envp_;
};

/// A nameless file in memory. Unlike a pipe it never fills, so neither side can block the other.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view contents = {})
      : file_(::memfd_create("lockstep", MFD_CLOEXEC)) {
    for (size_t done = 0; file_ && done < contents.size();) {
      const ssize_t count = ::pwrite(get(), contents.data() + done, contents.size() - done, done);
      if (count < 0) file_.close();
      done += count;
    }
    if (!file_) fail("cannot buffer a child's streams: {}", std::generic_category().message(errno));
  }

  int get() const { return file_.get(); }

  std::string contents() const {
    std::string text;
    std::array<char, 65536> chunk;
    for (ssize_t count; (count = ::pread(get(), chunk.data(), chunk.size(), text.size())) > 0;) {
      text.append(chunk.data(), count);
    }
    return text;
  }

 private:
  FileDescriptor file_;
};

ExitStatus waitFor(pid_t child, const Command& command) {
  int status = 0;
  while (::waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) failToRun(command, errno);
  }
  return ExitStatus::fromWait(status);
}

ExitStatus forwardSignalsUntilExit(const HeldSignals& signals, pid_t child,
                                   const Command& command) {
  for (;;) {
    int status = 0;
    const pid_t ended = ::waitpid(child, &status, WNOHANG);
    if (ended < 0) failToRun(command, errno);
    if (ended == child) return ExitStatus::fromWait(status);
    const std::optional<siginfo_t> signal = signals.waitBriefly();
    if (!signal || cameFromTerminal(*signal)) continue;
    // As from a terminal, an interrupt reaches the child's children, for which a shell would wait.
    std::vector receivers = signal->si_signo == SIGINT ? listDescendants() : std::vector<pid_t>();
    if (receivers.empty()) receivers = {child};
    for (const pid_t receiver : receivers) ::kill(receiver, signal->si_signo);
  }
}

}  // namespace

ExitStatus ExitStatus::fromWait(int status) {
  if (WIFSIGNALED(status)) return {128 + WTERMSIG(status), WTERMSIG(status)};
  return {WEXITSTATUS(status), 0};
}

std::string ExitStatus::describe() const {
  return signal != 0 ? fmt::format("signal {} ({})", signal,
                                   ::sigdescr_np(signal) ? ::sigdescr_np(signal) : "real-time")
                     : fmt::format("exit status {}", code);
}

CapturedRun runCaptured(const Command& command, std::string_view input,
                        const Environment& environment) {
  const Invocation invocation(command, environment);
  const std::array streams{MemoryFile(input), MemoryFile(), MemoryFile()};
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (int number = 0; const MemoryFile& stream : streams) {
    ::posix_spawn_file_actions_adddup2(&actions, stream.get(), number++);
  }
  pid_t child = 0;
  const int code = ::posix_spawn(&child, invocation.program(), &actions, nullptr, invocation.argv(),
                                 invocation.envp());
  ::posix_spawn_file_actions_destroy(&actions);
  if (code != 0) failToRun(command, code);
  const ExitStatus status = waitFor(child, command);
  return {status, streams[STDOUT_FILENO].contents(), streams[STDERR_FILENO].contents()};
}

ExitStatus runInForeground(const Command& command, const Environment& environment) {
  const Invocation invocation(command, environment);
  // A successful exec closes this pipe; a failed one sends its errno through it.
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) failToRun(command, errno);
  const FileDescriptor reader(ends[0]);
  FileDescriptor writer(ends[1]);

  const HeldSignals signals;
  const pid_t child = ::fork();
  if (child < 0) failToRun(command, errno);
  if (child == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    signals.release();
    ::execve(invocation.program(), invocation.argv(), invocation.envp());
    const int code = errno;
    ::_exit(::write(writer.get(), &code, sizeof code) > 0 ? 127 : 126);
  }
  writer.close();
  if (int code = 0; ::read(reader.get(), &code, sizeof code) > 0) {
    waitFor(child, command);
    failToRun(command, code);
  }
  const ExitStatus status = forwardSignalsUntilExit(signals, child, command);
  // They were meant for the child, and would end us before we could report on it.
  while (signals.takePending()) {
  }
  return status;
}

std::optional<fs::path> findProgram(std::string_view name) {
  const auto isProgram = [](const fs::path& path) {
    std::error_code ignored;
    return ::access(path.c_str(), X_OK) == 0 && fs::is_regular_file(path, ignored);
  };
  if (name.find('/') != std::string_view::npos) {
    return isProgram(name) ? std::optional<fs::path>(name) : std::nullopt;
  }
  const char* searched = std::getenv("PATH");
  for (const std::string_view folder :
       split(searched != nullptr ? searched : "/usr/bin:/bin", ':')) {
    fs::path candidate = fs::path(folder.empty() ? "." : folder) / name;
    if (isProgram(candidate)) return candidate;
  }
  return std::nullopt;
}

std::string showCommand(const Command& command) {
  std::string shown;
  for (const std::string& word : command) {
    if (!shown.empty()) shown += ' ';
    const bool plain =
        !word.empty() && word.find_first_of(" \t\n!\"#$&'()*;<>?[\\]`{|}~") == std::string::npos;
    shown += plain ? word : fmt::format("'{}'", replaceAll(word, "'", "'\\''"));
  }
  return shown;
}

std::string environmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace lockstep
