// How the libraries speak from inside a user's program, where an exception has nowhere to go.
#pragma once

#include <cstdio>
#include <string>

#include "support/error.h"

namespace lockstep {

/// Writes one line to standard error, in one piece so that threads do not mix theirs.
template <class... Args>
void note(fmt::format_string<Args...> format, Args&&... args) {
  std::fputs(("lockstep: " + fmt::format(format, std::forward<Args>(args)...) + "\n").c_str(),
             stderr);
}

inline void noteError(const std::exception& error) {
  const auto* own = dynamic_cast<const Error*>(&error);
  note("{}{}", own != nullptr && own->located() ? "" : "error: ", error.what());
}

}  // namespace lockstep
