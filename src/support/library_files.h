#pragma once

#include <string_view>

namespace lockstep {

/// Whether a source file is one of our headers or of the system's, and so not the user's own.
inline bool isLibraryFile(std::string_view path) {
  for (const std::string_view part :
       {"/share/lockstep/", "/usr/include/", "/usr/lib/", "/usr/bin/../", "/usr/local/cuda",
        "/usr/local/include/", "/include/cccl/", "/rustc/", "/rustlib/src/", "/usr/src/rustc-"}) {
    if (path.find(part) != std::string_view::npos) return true;
  }
  return false;
}

}  // namespace lockstep
