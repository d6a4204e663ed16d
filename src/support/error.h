#pragma once

#include <fmt/core.h>

#include <utility>

#include "lockstep/error.h"

namespace lockstep {

/// The sources have kernels at most, and so make no program.
class NoMain : public Error {
 public:
  explicit NoMain(std::string_view source)
      : Error(fmt::format("'{}' has no main(); run one of its kernels with --kernel, or build it "
                          "with --emit module",
                          source)) {}
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void failAt(const SourceLocation& where, fmt::format_string<Args...> format,
                         Args&&... args) {
  throw Error(where, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace lockstep
