// What the prompt prints about a stopped launch.
#pragma once

#include "interfaces/cli/debug/session.h"
#include "tools/report/source_text.h"

namespace lockstep::cli {

/// As in "(37,0,0)".
std::string describePosition(Dim3 extent, uint64_t index);
std::string describeBreakpoint(const UserBreakpoint& breakpoint);
/// Why it has stopped; empty after a step.
std::string describeReason(const Halt& halt);

/// Each gives whole lines. `letter` is a format, or empty.
class Views {
 public:
  explicit Views(Session& session) : session_(session) {}

  /// After a step, only what has changed since the last call.
  std::string stop();
  std::string thread();
  std::string frame();
  std::string stack();
  /// Around the line, or for 0 around the frame's.
  std::string source(unsigned line);
  std::string code(unsigned around);
  std::string variables(bool wantsParameters);
  std::string registers(const std::string& names);
  std::string waves();
  std::string lanes(const std::vector<std::string>& expressions, const std::string& letter);
  std::string memory(const std::string& expression, unsigned count, unsigned bytes,
                     const std::string& letter);
  std::string breakpoints() const;

  /// The chosen frame; null if the thread has none.
  Json currentFrame();

 private:
  std::string sourceLine(const Json& frame);

  Session& session_;
  report::SourceText sources_;
  std::string lastThread_, lastCall_;
};

}  // namespace lockstep::cli
