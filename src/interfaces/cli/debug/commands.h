// The prompt's commands, by gdb's names.
#pragma once

#include "interfaces/cli/debug/views.h"

namespace lockstep::cli {

class DebugCommands {
 public:
  struct Outcome {
    std::string text = {};
    /// The subject is on its way. If this is more than 1, the line is to be repeated after a step.
    unsigned moves = 0;
    bool quits = false;
  };

  /// As in `print/x a + b`.
  struct Words {
    std::string format;
    std::string rest;
  };

  explicit DebugCommands(Session& ofSession) : session(ofSession), views(ofSession) {}

  /// Fails with a message for the user.
  Outcome execute(std::string_view line);
  /// With the expressions of `display`.
  std::string describeStop();

  Session& session;
  Views views;
  std::vector<Words> displays;
  unsigned printed = 0;
  bool showsInstruction = false;
};

}  // namespace lockstep::cli
