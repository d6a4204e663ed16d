#include "interfaces/cli/debug/prompt.h"

#include <dlfcn.h>

#include <clocale>
#include <iostream>

#include "interfaces/cli/commands.h"
#include "interfaces/cli/console.h"
#include "interfaces/cli/debug/commands.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::cli {
namespace {

constexpr const char* kPrompt = "(lockstep) ";

volatile std::sig_atomic_t isInterrupted = 0;

/// libedit comes with LLVM. It is opened here so that no other command pays for it.
class LineEditor {
 public:
  LineEditor() {
    void* library = ::dlopen("libedit.so.2", RTLD_NOW);
    if (library == nullptr) return;
    std::setlocale(LC_CTYPE, "");
    read_ = reinterpret_cast<decltype(read_)>(::dlsym(library, "readline"));
    remember_ = reinterpret_cast<decltype(remember_)>(::dlsym(library, "add_history"));
  }

  std::optional<std::string> read() const {
    if (read_ == nullptr) {
      printOutput(kPrompt);
      std::string line;
      std::cin.clear();
      return std::getline(std::cin, line) ? std::optional(line) : std::nullopt;
    }
    const std::unique_ptr<char, void (*)(void*)> line(read_(kPrompt), std::free);
    if (!line) return std::nullopt;
    if (*line != '\0') remember_(line.get());
    return line.get();
  }

 private:
  char* (*read_)(const char*) = nullptr;
  int (*remember_)(const char*) = nullptr;
};

void tellOfMove(const Breakpoint& moved, unsigned line) {
  printOutput(fmt::format("Line {} has no code, so breakpoint {} is at line {}.\n", moved.line,
                          moved.id, line));
}

class Prompt {
 public:
  Prompt(const Arguments& arguments, bool sharesInput)
      : session_(arguments, sharesInput ? Subject::Streams::Shared : Subject::Streams::WithoutInput,
                 {.onNote = [](const std::string& text) { printOutput(text + '\n'); },
                  .onMoved = tellOfMove}) {}

  /// False once the user has quit.
  bool execute(const std::string& line) {
    try {
      DebugCommands::Outcome outcome = commands_.execute(line);
      printOutput(outcome.text);
      hasMoved_ = outcome.moves != 0;
      for (unsigned move = 0; move < outcome.moves; ++move) {
        if (move != 0) commands_.execute(line);
        if (!await()) break;
      }
      return !outcome.quits;
    } catch (const Error& error) {
      printMessage(fmt::format("error: {}", error.what()));
      hasFailed_ = true;
      return true;
    }
  }

  void converse() {
    const LineEditor editor;
    for (std::string last;;) {
      isInterrupted = 0;
      const std::optional<std::string> line = editor.read();
      if (!line) printOutput("\n");
      if (!line && isInterrupted != 0) continue;
      // As in gdb, an empty line takes another step.
      if (line && (!trim(*line).empty() || !hasMoved_ || isAmong(last, "r run start")))
        last = trim(*line);
      if (!line || !execute(last)) break;
    }
    hasFailed_ = false;
  }

  int status() const {
    return hasFailed_ ? kUsageOrCompileError : session_.exitStatus().value_or(0);
  }

 private:
  /// True if it has stopped for nothing but the end of a step or a breakpoint.
  bool await() {
    for (isInterrupted = 0;;) {
      const Session::Event event = session_.wait();
      if (event == Session::Event::Stopped) {
        printOutput(commands_.describeStop());
        const Stop::Reason reason = session_.halt().stop.reason;
        return reason == Stop::Reason::Step || reason == Stop::Reason::Breakpoint;
      }
      if (event == Session::Event::Exited) {
        printOutput(fmt::format("The program has ended with status {}.\n",
                                session_.exitStatus().value_or(0)));
        return false;
      }
      if (std::exchange(isInterrupted, 0) != 0 && !interrupt()) return false;
    }
  }

  /// False if that has ended the program.
  bool interrupt() {
    if (!session_.isPausing()) {
      session_.pause();
      printOutput(
          "\nPausing in a kernel that has a breakpoint, or at the next launch. Ctrl-C again ends "
          "the program.\n");
      return true;
    }
    session_.kill();
    printOutput("\nThe program has been ended.\n");
    return false;
  }

  Session session_;
  DebugCommands commands_{session_};
  bool hasMoved_ = false;
  bool hasFailed_ = false;
};

}  // namespace

int runPrompt(const Arguments& arguments) {
  const bool isTerminal = ::isatty(STDIN_FILENO) != 0 && !arguments.isBatch;
  if (isTerminal) {
    struct sigaction action{};
    action.sa_handler = [](int) { isInterrupted = 1; };
    ::sigaction(SIGINT, &action, nullptr);
  }
  Prompt prompt(arguments, isTerminal || arguments.isBatch);
  const bool goesOn = std::ranges::all_of(
      arguments.debugCommands, [&](const std::string& line) { return prompt.execute(line); });
  if (!goesOn || arguments.isBatch) return prompt.status();
  if (isTerminal) {
    if (arguments.debugCommands.empty())
      printOutput("Set a breakpoint with 'break', then 'run'. 'help' lists the commands.\n");
    prompt.converse();
    return prompt.status();
  }
  for (std::string line; std::getline(std::cin, line) && prompt.execute(line);) {
  }
  return prompt.status();
}

}  // namespace lockstep::cli
