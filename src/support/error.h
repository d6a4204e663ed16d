#pragma once

#include <fmt/core.h>

#include <utility>

#include "lockstep/error.h"

namespace lockstep {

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
