#pragma once

#include <span>
#include <string_view>

#include "lockstep/error.h"

namespace lockstep {

/// Whether a source file is one of our headers, the system's or a language's library, and so not
/// the user's own.
inline bool isLibraryFile(std::string_view path) {
  // Python's packages may lie below /usr/lib, and their kernels are someone's own.
  if (const size_t at = path.rfind("-packages/"); at != std::string_view::npos)
    path.remove_prefix(at);
  for (const std::string_view part :
       {"/share/lockstep/", "/usr/include/", "/usr/lib/", "/usr/bin/../", "/usr/local/cuda",
        "/usr/local/include/", "/include/cccl/", "/rustc/", "/rustlib/src/", "/usr/src/rustc-",
        "/triton/language/", "/torch/include/", "/torch/_inductor/"}) {
    if (path.find(part) != std::string_view::npos) return true;
  }
  return false;
}

/// Of a line and the calls that it was inlined through, the first in the user's own code. Where
/// there is none, the outermost.
inline SourceLocation userPlace(std::span<const SourceLocation> places) {
  for (const SourceLocation& place : places) {
    if (!isLibraryFile(place.file)) return place;
  }
  return places.empty() ? SourceLocation{} : places.back();
}

}  // namespace lockstep
