#pragma once

#include <stdexcept>
#include <string>

namespace lockstep {

/// A place in a text file. Lines and columns count from 1; 0 means unknown.
struct SourceLocation {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;

  bool operator==(const SourceLocation&) const = default;
};

/// The one way in which lockstep reports a failure. The message gives the cause and the way out.
class __attribute__((visibility("default"))) Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message) : std::runtime_error(message) {}

  /// what() then reads "file:line:column: error: message".
  Error(const SourceLocation& where, const std::string& message)
      : std::runtime_error(prefix(where) + message), located_(true) {}

  /// For text that already names its places, such as a compiler's diagnostics.
  static Error fromDiagnostics(const std::string& text) {
    Error error(text);
    error.located_ = true;
    return error;
  }

  /// Whether what() starts with a place, and so needs no other prefix when it is shown.
  bool located() const { return located_; }

 private:
  static std::string prefix(const SourceLocation& where) {
    std::string text = where.file;
    if (where.line != 0) text += ":" + std::to_string(where.line);
    if (where.line != 0 && where.column != 0) text += ":" + std::to_string(where.column);
    return text + ": error: ";
  }

  bool located_ = false;
};

}  // namespace lockstep
