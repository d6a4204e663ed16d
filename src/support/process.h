// Child processes. No shell is involved, so a word stays one word whatever it holds.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

/// A program and its arguments. A program named without a slash is looked for on PATH.
using Command = std::vector<std::string>;

/// Variables to set in a child, on top of our own environment.
using Environment = std::map<std::string, std::string>;

struct ExitStatus {
  int code = 0;    ///< As a shell reports it: 128 plus the signal, if one ended the process.
  int signal = 0;  ///< 0 if the process ended by itself.

  /// From what waitpid() gives.
  static ExitStatus fromWait(int status);

  bool succeeded() const { return code == 0; }

  /// "exit status 1" or "signal 11 (Segmentation fault)".
  std::string describe() const;
};

struct CapturedRun {
  ExitStatus status;
  std::string output;
  std::string errors;
};

/// Runs the command on `input` and collects what it prints. Fails only if it cannot be started.
CapturedRun runCaptured(const Command& command, std::string_view input = {},
                        const Environment& environment = {});

/// Runs the command in our place: it has our standard streams, gets the signals that would end us,
/// and does not outlive us. This changes the signal mask, so it is for a program's only thread.
ExitStatus runInForeground(const Command& command, const Environment& environment = {});

/// The executable file that `name` stands for in a command.
std::optional<std::filesystem::path> findProgram(std::string_view name);

/// The command as one would type it into a shell, for messages.
std::string showCommand(const Command& command);

/// The variable's value; empty if it is not set.
std::string environmentVariable(const char* name);

}  // namespace lockstep
