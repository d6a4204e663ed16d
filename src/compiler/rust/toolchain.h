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

/// LOCKSTEP_RUSTC, else the rustc on PATH. Fails with the way to get a usable one.
Rustc requireRustc(const Cache& cache);

enum class RustSide { Device, Host };

/// rustc with the options that every crate of one side has.
Command rustcCommand(const Rustc& rustc, RustSide side);

/// Puts the lockstep crate and its macros in a new folder, and returns the path of the rlib.
std::filesystem::path provideCrate(Session& session, const Rustc& rustc, RustSide side);

}  // namespace lockstep::compiler
