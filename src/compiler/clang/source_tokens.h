// Just enough of a lexer for C++ to make small edits to a source.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace lockstep::compiler {

using Tokens = std::span<const std::string_view>;

/// Views into `source`, without comments and white space. Of the operators, only :: is one token.
std::vector<std::string_view> tokensOf(std::string_view source);

size_t offsetOf(std::string_view token, std::string_view source);
bool isOneOf(std::string_view token, std::initializer_list<std::string_view> words);
bool isDigit(char character);
bool isWordPart(char character);

/// Up to and including the first `end` from `from` on, or all of `text`.
size_t lengthThrough(std::string_view text, std::string_view end, size_t from);

}  // namespace lockstep::compiler
