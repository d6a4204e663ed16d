// The small pieces of text that reports share.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "lockstep/error.h"

namespace lockstep::report {

/// With spaces for control characters, which could act on a terminal.
std::string printable(std::string text);

/// Cut to `width` bytes, between characters, with "..." at the end if need be.
std::string shortened(std::string_view text, size_t width);

/// As in "main.cu:14".
std::string shortPlace(const SourceLocation& place);

/// As in "4,096".
std::string withCommas(uint64_t number);

/// As in "1 wave" or "2 waves". The plural is the noun with an s, unless it is given.
std::string counted(uint64_t number, std::string_view noun, std::string_view plural = {});

/// As in "(3,0,0)".
std::string coordinates(const std::array<uint32_t, 3>& position);

}  // namespace lockstep::report
