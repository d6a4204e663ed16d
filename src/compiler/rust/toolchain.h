// Finds rustc, and builds the lockstep crate with it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compiler/session.h"

namespace lockstep::compiler {

struct Rustc {
  std::filesystem::path path;
  std::string release;  ///< Such as "1.95.0".
  /// The rlibs of `core`, `std` and what they use, `core` first.
  std::vector<std::string> libraries;
  /// Changes whenever the toolchain or our crate does; a part of cache keys.
  std::string identity;
};

/// The chosen one, else the rustc on PATH. Fails with the way to get a usable one.
Rustc requireRustc(const Cache& cache,
                   const std::string& chosen = environmentVariable("LOCKSTEP_RUSTC"));

/// What makes rustc leave a crate's code as it was written.
Command deviceOptions();

enum class RustSide { Device, Host };

/// rustc with the options that every crate of one side has.
Command rustcCommand(const Rustc& rustc, RustSide side);

/// Puts the lockstep crate and its macros in a new folder, and returns the path of the rlib.
std::filesystem::path provideCrate(Session& session, const Rustc& rustc, RustSide side);

}  // namespace lockstep::compiler
