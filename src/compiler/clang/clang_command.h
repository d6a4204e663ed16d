// Writes and runs clang's command lines, and tells what their results depend on.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "compiler/inputs.h"
#include "compiler/session.h"

namespace lockstep::compiler {

enum class Side { Host, Device };

inline const char* nameOf(Side side) { return side == Side::Host ? "host" : "device"; }

inline void append(Command& command, const Command& more) {
  command.insert(command.end(), more.begin(), more.end());
}

/// The command for one side of a source, less the input, the output, and the two below.
Command clangCommand(const Session& session, const Input& input, Side side);

/// The user's macros and header folders.
Command projectOptions(const Session& session);

/// The user's -include options, which must follow the implicit header.
Command forcedIncludes(const Session& session);

/// The command that makes an object of host IR.
Command hostIrCommand(const Session& session);

/// Runs a compilation, and learns from clang which files it read.
StageResult runClang(Session& session, Command command, std::string_view piped = {});

/// The values of options such as "-I", whether joined to them or in the next word.
std::set<std::string> valuesOf(const Command& command,
                               std::initializer_list<std::string_view> options);

/// Where clang looks for headers or libraries, less the system's folders that always yield some.
std::set<std::string> searchedFolders(const Command& command);

/// What decides the outcome of a clang command, other than the files that it reads.
std::vector<std::string> keyOf(Command command);

std::string workingFolder();

}  // namespace lockstep::compiler
