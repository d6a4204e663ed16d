// Standard output belongs to the program and to what was asked for; our messages go to standard
// error.
#pragma once

#include <string_view>

#include "interfaces/cli/arguments.h"

namespace lockstep::cli {

/// Fails if standard output cannot take it.
void printOutput(std::string_view bytes);

/// Prints a line that starts with "lockstep: ".
void printMessage(std::string_view message);

/// Prints lines that name their own place, such as a compiler's.
void printDiagnostics(std::string_view text);

/// The user's compile options, set to print warnings, and with -v progress too.
CompileOptions reportingOptions(const Arguments& arguments);

/// The command's exit status. If it throws, the error is printed.
int reportingErrors(const std::function<int()>& command);

}  // namespace lockstep::cli
