// nvcc's command line, parsed.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "interfaces/cli/arguments.h"
#include "target/target.h"

namespace lockstep::nvcc {

/// Where the build stops.
enum class Phase {
  Link,
  Run,
  Compile,
  DeviceLink,
  Library,
  Ptx,
  Cubin,
  Fatbin,
  // These two are hipcc's.
  Assembly,
  CodeObject,
  HostSource,
  Expand,
  Rules
};

/// The rule for make that lists a source's headers.
struct RuleOptions {
  bool besideOutput = false;
  bool skipsSystemHeaders = false;
  bool hasPhonyHeaders = false;
  std::string file;
  std::string target;
};

struct Invocation {
  /// The inputs, the output, and what the compiler itself needs to know.
  cli::Arguments build;
  Phase phase = Phase::Link;
  /// As "sm_80" or "gfx1100".
  std::vector<std::string> architectures;
  std::string outputFolder;
  RuleOptions rule;
  bool showsVersion = false;
  bool showsToolkit = false;
  bool showsResources = false;
  /// "compute" or "sm", for a list of the architectures.
  std::string lists;
  /// Options that would matter with nvcc, and are passed over.
  std::vector<std::string> ignored;
};

/// An object or a library, to which -x does not apply.
bool isBuilt(const std::string& file);

Invocation parseInvocation(std::span<const std::string> words);

/// The words of an options file or of a variable. Quotes and backslashes work as in a shell.
std::vector<std::string> wordsOf(std::string_view text);

/// An object holds the code of one target: the newest of `architectures` that is not beyond
/// `device`, else the oldest. One that is older than all of lockstep's counts as its oldest, and an
/// unknown one is passed over if there is another.
std::string chooseTarget(std::span<const std::string> architectures, const Target& device);

}  // namespace lockstep::nvcc
